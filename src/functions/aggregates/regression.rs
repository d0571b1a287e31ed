//! Linear and logistic models, trained by stochastic gradient descent in one pass over the rows.

use base::{Result, bail};
use column::{Column, DataType};
use expr::aggregate::{Accumulator, AggregateCall, Groups};
use expr::{Aggregate, AggregateFunction, Args, Call, Expr, Function, Kernel, State, scalar};

use crate::arrays::{offsets_of, ranges, stored_elements};
use crate::table::table;

pub const FUNCTIONS: &[AggregateFunction] = table! {
    /// The weights, and then the bias, of a linear model of the first argument from the others. The parameters are the
    /// learning rate (1), the L2 penalty (0.5), the rows in a batch (15), and `'Adam'`, `'SGD'`, `'Momentum'` or `'Nesterov'`.
    /// Example: `stochasticLinearRegression(0.25, 0, 1, 'SGD')(4, 2)` gives `[4,2]`.
    "stochasticLinearRegression" => aggregate(|call| bind(call, false));
    /// Like `stochasticLinearRegression`, for a target of -1 or 1.
    /// Example: `stochasticLogisticRegression(1, 0, 1, 'SGD')(1, 2)` gives `[1,0.5]`.
    "stochasticLogisticRegression" => aggregate(|call| bind(call, true));
};

pub const SCALARS: &[Function] = &[EVAL_ML_METHOD];

/// How the gradient of a batch moves the weights.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Plain,
    Momentum,
    /// Momentum, with the gradient taken where the weights are heading.
    Nesterov,
    Adam,
}

impl Method {
    /// The share of its last step that a weight keeps.
    fn inertia(self) -> f64 {
        match self {
            Self::Plain => 0.0,
            Self::Momentum => 0.1,
            Self::Nesterov | Self::Adam => 0.9,
        }
    }
}

/// The weight of a feature, or the bias.
#[derive(Clone, Copy, Default, State)]
struct Weight {
    value: f64,
    /// Summed over the batch so far.
    gradient: f64,
    velocity: f64,
    /// Adam's running mean of the squared gradient.
    mean_square: f64,
}

#[derive(Clone, Default, State)]
struct Model {
    /// It is empty before the first row.
    weights: Vec<Weight>,
    rows_in_batch: u64,
    batches: u64,
}

struct Trainer {
    is_logistic: bool,
    features: usize,
    rate: f64,
    penalty: f64,
    batch_rows: u64,
    method: Method,
}

impl Trainer {
    fn learn(&self, model: &mut Model, target: f64, features: impl Iterator<Item = f64> + Clone) {
        model.weights.resize(self.features + 1, Weight::default());
        let ahead = |weight: &Weight| match self.method {
            Method::Nesterov => weight.value + weight.velocity * self.method.inertia(),
            _ => weight.value,
        };
        let bias = ahead(&model.weights[self.features]);
        let sum =
            model.weights.iter().zip(features.clone()).fold(bias, |sum, (weight, value)| sum + ahead(weight) * value);
        let slope = if self.is_logistic { target / ((sum * target).exp() + 1.0) } else { 2.0 * (target - sum) };
        for (weight, value) in model.weights.iter_mut().zip(features) {
            weight.gradient += slope * value - 2.0 * self.penalty * ahead(weight);
        }
        model.weights[self.features].gradient += slope;
        model.rows_in_batch = model.rows_in_batch.saturating_add(1);
        if model.rows_in_batch >= self.batch_rows {
            self.finish_batch(model);
        }
    }

    fn finish_batch(&self, model: &mut Model) {
        const SQUARE_INERTIA: f64 = 0.999;
        const EPSILON: f64 = 1e-6;
        let rows = std::mem::take(&mut model.rows_in_batch) as f64;
        if rows == 0.0 {
            return;
        }
        model.batches = model.batches.saturating_add(1);
        let inertia = self.method.inertia();
        // Adam's means begin at zero, and these undo that.
        let [warmth, square_warmth] = [inertia, SQUARE_INERTIA].map(|kept| 1.0 - kept.powf(model.batches as f64));
        for weight in &mut model.weights {
            let gradient = std::mem::take(&mut weight.gradient) / rows;
            if self.method == Method::Adam {
                weight.velocity = inertia * weight.velocity + (1.0 - inertia) * gradient;
                weight.mean_square = SQUARE_INERTIA * weight.mean_square + (1.0 - SQUARE_INERTIA) * gradient * gradient;
                weight.value +=
                    self.rate * weight.velocity / (warmth * ((weight.mean_square / square_warmth).sqrt() + EPSILON));
            } else {
                weight.velocity = inertia * weight.velocity + self.rate * gradient;
                weight.value += weight.velocity;
            }
        }
    }
}

impl Accumulator for Trainer {
    type State = Model;

    fn add(&self, models: &mut [Model], groups: Groups, args: &Args) -> Result<()> {
        let features = Vec::from_iter((1..=self.features).map(|index| args.numbers::<f64>(index)));
        groups.each(models, args.numbers(0).iter().enumerate(), |model, (row, &target)| {
            self.learn(model, target, features.iter().map(|feature| feature[row]));
        });
        Ok(())
    }

    /// Two models are averaged, each weighted by the square of its number of batches.
    fn merge(&self, model: &mut Model, other: &Model) {
        if model.weights.is_empty() {
            return model.clone_from(other);
        }
        if other.batches == 0 {
            return;
        }
        self.finish_batch(model);
        let [own_square, other_square] = [model.batches, other.batches].map(|batches| (batches as f64).powi(2));
        let share = own_square / (own_square + other_square);
        let blend = |own: &mut f64, other: f64| *own = *own * share + other * (1.0 - share);
        for (own, other) in model.weights.iter_mut().zip(&other.weights) {
            blend(&mut own.value, other.value);
            blend(&mut own.velocity, other.velocity);
            blend(&mut own.mean_square, other.mean_square);
        }
        model.batches = model.batches.saturating_add(other.batches);
    }

    fn finish(&self, models: &[Model]) -> Result<Column> {
        let values = models.iter().flat_map(|model| {
            (0..=self.features).map(|index| model.weights.get(index).map_or(0.0, |weight| weight.value))
        });
        Ok(Column::lists(offsets_of(models.iter().map(|_| self.features + 1))?, values.collect()))
    }
}

fn bind(call: &AggregateCall, is_logistic: bool) -> Result<Aggregate> {
    call.expect_counts(0..=4, 2..=usize::MAX)?;
    call.expect_each("a number", DataType::is_number)?;
    let method = match call.text_parameter(3)?.as_deref() {
        Some("SGD") => Method::Plain,
        Some("Momentum") => Method::Momentum,
        Some("Nesterov") => Method::Nesterov,
        Some("Adam") | None => Method::Adam,
        Some(_) => {
            bail!(IllegalTypeOfArgument, "the method of {} is 'Adam', 'SGD', 'Momentum' or 'Nesterov'", call.name())
        }
    };
    let batch_rows @ 1.. = call.number_parameter(2)?.unwrap_or(15.0) as u64 else {
        bail!(BadArguments, "a batch of {} needs at least one row", call.name());
    };
    let features = call.types().len() - 1;
    let rate = call.number_parameter(0)?.unwrap_or(1.0);
    let penalty = call.number_parameter(1)?.unwrap_or(0.5);
    let trainer = Trainer { is_logistic, features, rate, penalty, batch_rows, method };
    call.aggregate(DataType::array(DataType::FLOAT64), trainer)
        .order_sensitive()
        .casting(vec![DataType::FLOAT64; features + 1])
}

/// What the state of a stochastic regression predicts from some features. A logistic one gives the chance of 1.
/// Example: `evalMLMethod(stochasticLinearRegressionState(0.25, 0, 1, 'SGD')(4, 2), 10)` gives `42`.
#[scalar(name = "evalMLMethod")]
fn eval_ml_method(call: &Call) -> Result<Expr> {
    let is_logistic = match call.data_type(0)? {
        DataType::AggregateFunction(model) if model.name.starts_with("stochasticL") => model.name.contains("Logistic"),
        _ => return Err(call.wrong_type(0, "the state of a stochastic regression")),
    };
    call.expect_each(1.., "a number", DataType::is_number)?;
    let mut arguments = call.arguments().to_vec();
    arguments[0] = call.invoke("finalizeAggregation", [call.argument(0)?])?;
    let features = call.count() - 1;
    let kernel = Kernel::new(DataType::FLOAT64, move |args| {
        let range = ranges(args, 0);
        let columns = Vec::from_iter((1..=features).map(|index| args.numbers::<f64>(index)));
        let predict = |row: usize| match stored_elements(args, 0).values::<f64>()[range(row)].split_last() {
            Some((&bias, weights)) if weights.len() == features => {
                let sum = weights.iter().zip(&columns).fold(bias, |sum, (weight, column)| sum + weight * column[row]);
                Ok(if is_logistic { 1.0 / (1.0 + (-sum).exp()) } else { sum })
            }
            _ => bail!(BadArguments, "the model was not trained on {features} features"),
        };
        Ok((0..args.rows()).map(predict).collect::<Result<Vec<_>>>()?.into())
    });
    let types = [vec![DataType::array(DataType::FLOAT64)], vec![DataType::FLOAT64; features]].concat();
    // Two kinds of model may have equal weights, and calls of one name on equal arguments are taken to be equal.
    kernel.casting(types).bind(if is_logistic { "evalLogisticModel" } else { "evalLinearModel" }, arguments)
}
