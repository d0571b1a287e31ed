//! Binding an aggregate by name: the function itself, the skipping of NULLs, and the suffixes that change it.

use std::cmp::Ordering;
use std::sync::Arc;

use base::{Result, Settings, bail};
use column::{AggregateSignature, Column, DataType, Primitive, Scalar, StringsBuilder};

use super::composite::resampled;
use super::deferred::{AtExtreme, Distinct};
use super::keyed::keyed;
use super::wrappers::{add_some, has_skipped_nulls, present_rows};
use super::{Accumulator, Aggregate, AggregateCall, AggregateFunction, Groups};
use crate::{Args, Expr, Registry};

/// Binds a call, given the name without the suffix.
type Combinator = fn(&AggregateCall, &str) -> Result<Aggregate>;

const COMBINATORS: [(&str, Combinator); 13] = [
    ("If", conditional),
    ("Array", array),
    ("Map", map),
    ("ForEach", for_each),
    ("Distinct", distinct),
    ("ArgMin", |call, name| at_extreme(call, name, Ordering::Less)),
    ("ArgMax", |call, name| at_extreme(call, name, Ordering::Greater)),
    ("Resample", resample),
    ("OrNull", |call, name| or_else(call, name, "OrNull")),
    ("OrDefault", |call, name| or_else(call, name, "OrDefault")),
    ("SimpleState", simple_state),
    ("State", state),
    ("Merge", merge),
];

impl crate::Registry {
    /// What may follow the name of any aggregate function.
    pub fn combinators(&self) -> impl Iterator<Item = &'static str> {
        COMBINATORS.iter().map(|combinator| combinator.0)
    }
}

/// The first byte of every state that `-State` gives. It rises when the form of any state changes.
pub const STATE_VERSION: u8 = 1;

/// No real name comes near it, and it bounds the nesting of combinators.
const MAX_NAME_BYTES: usize = 200;

impl Registry {
    /// Whether `name` is an aggregate function, perhaps with combinators such as `-If`.
    pub fn is_aggregate(&self, name: &str) -> bool {
        self.scalar(name).is_none() && self.canonical_name(name).is_some()
    }

    /// Binds an aggregate. Its states take columns of exactly the types in `arguments`, in any form.
    pub fn bind_aggregate(
        &self,
        name: &str,
        parameters: Vec<Scalar>,
        arguments: Vec<DataType>,
        settings: &Settings,
    ) -> Result<Aggregate> {
        let name = self.canonical_name(name).ok_or_else(|| self.unknown(name))?;
        let signature =
            AggregateSignature { name, parameters, arguments: arguments.iter().map(DataType::plain).collect() };
        // The form of a stored state must not depend on a setting.
        let null_for_empty = settings.aggregate_functions_null_for_empty
            && !["State", "Merge"].iter().any(|suffix| signature.name.contains(suffix));
        let call = AggregateCall { signature: Arc::new(signature), registry: self, settings, keeps_states: false };
        let is_count = |name: &str| self.base(name).is_some_and(|function| function.is_never_null);
        let aggregate = match null_for_empty && !is_count(call.name()) {
            true => or_else(&call, call.name(), "OrNull")?,
            false => bind(&call)?,
        };
        Ok(Aggregate { signature: call.signature, ..aggregate })
    }

    /// Reads a type. A state in it gets the canonical name of its function, like the states that `-State` gives.
    pub fn data_type(&self, text: &str) -> Result<DataType> {
        DataType::parse(text).map(|written| self.with_canonical_names(&written))
    }

    fn with_canonical_names(&self, written: &DataType) -> DataType {
        match written {
            DataType::AggregateFunction(stored) => {
                let name = self.canonical_name(&stored.name).unwrap_or_else(|| stored.name.clone());
                DataType::AggregateFunction(Arc::new(AggregateSignature { name, ..(**stored).clone() }))
            }
            geometric if geometric.shape().is_some() => geometric.clone(),
            DataType::Array(element) => DataType::array(self.with_canonical_names(element)),
            DataType::Map(entry) => DataType::Map(Arc::new(self.with_canonical_names(entry))),
            DataType::Tuple(tuple) => {
                tuple.with_types(tuple.types.iter().map(|field| self.with_canonical_names(field)))
            }
            other => other.clone(),
        }
    }

    /// The name with its function's alias resolved.
    fn canonical_name(&self, name: &str) -> Option<String> {
        if let Some(function) = self.aggregate(name) {
            return Some(function.about.name.to_owned());
        }
        let (inner, suffix, _) = split(name)?;
        Some(self.canonical_name(inner)? + suffix)
    }

    fn base(&self, name: &str) -> Option<&'static AggregateFunction> {
        self.aggregate(name).or_else(|| self.base(split(name)?.0))
    }
}

fn split(name: &str) -> Option<(&str, &'static str, Combinator)> {
    let mut combinators = COMBINATORS.into_iter().filter(|_| name.len() <= MAX_NAME_BYTES);
    combinators.find_map(|(suffix, combinator)| Some((name.strip_suffix(suffix)?, suffix, combinator)))
}

impl AggregateCall<'_> {
    /// A call with the same parameters, of another function or on other arguments.
    pub fn with(&self, name: &str, arguments: Vec<DataType>) -> Self {
        let signature = AggregateSignature { name: name.to_owned(), parameters: self.parameters().to_vec(), arguments };
        Self { signature: Arc::new(signature), ..*self }
    }

    fn with_parameters(&self, parameters: &[Scalar]) -> Self {
        let signature = AggregateSignature { parameters: parameters.to_vec(), ..(*self.signature).clone() };
        Self { signature: Arc::new(signature), ..*self }
    }

    /// Whether the function under the combinators sees NULLs itself.
    fn takes_nulls(&self) -> bool {
        self.registry.base(self.name()).is_some_and(|function| function.takes_nulls)
    }

    pub fn without_parameters(&self) -> Self {
        self.with_parameters(&[])
    }

    /// Takes an aggregate that was bound for another call as this one's, so that [`Aggregate::casting`] starts from
    /// this call's arguments.
    pub fn adopt(&self, aggregate: Aggregate) -> Aggregate {
        Aggregate { signature: self.signature.clone(), ..aggregate }
    }

    /// Binds another aggregate with the same parameters, for an aggregate that is built on it.
    pub fn invoke(&self, name: &str, arguments: Vec<DataType>) -> Result<Aggregate> {
        bind(&self.with(name, arguments))
    }

    /// Binds `name` with the `-Map` combinator, even where a function of its own has the combined name.
    pub fn invoke_on_map(&self, name: &str, map_type: DataType) -> Result<Aggregate> {
        map(&self.with(self.name(), vec![map_type]), name)
    }
}

fn bind(call: &AggregateCall) -> Result<Aggregate> {
    let aggregate = match (call.registry.aggregate(call.name()), split(call.name())) {
        (Some(function), _) => bind_function(function, call)?.truncating_bfloat16(),
        (None, Some((inner, _, combinator))) => combinator(call, inner)?,
        (None, None) => return Err(call.registry.unknown(call.name())),
    };
    Ok(call.adopt(aggregate))
}

fn bind_function(function: &AggregateFunction, call: &AggregateCall) -> Result<Aggregate> {
    if function.takes_nulls || !call.types().iter().any(has_skipped_nulls) {
        return (function.bind)(call);
    }
    let seen = |given: &DataType| if has_skipped_nulls(given) { given.value_type() } else { given }.clone();
    let values = call.with(call.name(), call.types().iter().map(seen).collect());
    if call.types().iter().any(DataType::is_nothing) {
        let count =
            (function.bind)(&values).ok().filter(|bound| function.is_never_null && bound.result == DataType::UINT64);
        return Ok(count.map_or_else(
            || call.aggregate(Scalar::null().data_type, AlwaysNull),
            |count| count.skipping_nulls(call.types()),
        ));
    }
    let aggregate = (function.bind)(&values)?;
    let nullable = aggregate.result.nullable();
    let gives_null = !function.is_never_null && nullable != aggregate.result;
    Ok(if gives_null { aggregate.defaulting(nullable) } else { aggregate }.skipping_nulls(call.types()))
}

/// An aggregate of the constant NULL.
struct AlwaysNull;

impl Accumulator for AlwaysNull {
    type State = bool;

    fn add(&self, _: &mut [bool], _: Groups, _: &Args) -> Result<()> {
        Ok(())
    }

    fn merge(&self, _: &mut bool, _: &bool) {}

    fn finish(&self, states: &[bool]) -> Result<Column> {
        Ok(Scalar::null().to_column(states.len()).into_flat())
    }
}

fn expect_arguments(call: &AggregateCall, most: usize) -> Result<()> {
    call.expect_counts(0..=usize::MAX, 1..=most)
}

/// `-If` takes only the rows for which its last argument is true.
fn conditional(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    expect_arguments(call, usize::MAX)?;
    let last = call.types().len() - 1;
    call.expect(last, "a condition", |given| given.value_type().is_integer() || given.is_nothing())?;
    let mut inner = call.invoke(name, call.types()[..last].to_vec())?;
    // In ClickHouse a tuple under -If is NULL only if it is so by itself.
    let is_nullable_tuple = |given: &DataType| given.is_nullable() && matches!(given.value_type(), DataType::Tuple(_));
    if is_nullable_tuple(&inner.result) && !call.types().iter().any(is_nullable_tuple) && !name.contains("OrNull") {
        let tuple = inner.result.value_type().clone();
        inner = inner.mapped(tuple, |results| Ok(results.without_nulls()));
    }
    Ok(inner.feeding(move |states, groups, args| add_some(states, groups, &args.columns()[..last], &args.truth(last))))
}

fn element_types(call: &AggregateCall) -> Result<Vec<DataType>> {
    expect_arguments(call, usize::MAX)?;
    let element = |(index, given): (usize, &DataType)| match given {
        DataType::Array(element) => Ok((**element).clone()),
        _ => Err(call.wrong_type(index, "an array")),
    };
    call.types().iter().enumerate().map(element).collect()
}

/// `-Array` takes the elements of arrays as its rows.
fn array(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    Ok(call.invoke(name, element_types(call)?)?.feeding(|states, groups, args| {
        let rows = Args::new(args.aligned_elements(0)?, args.lists(0).values.len());
        let Groups::Each(each) = groups else { return states.add(groups, &rows) };
        states.add(Groups::Each(&args.lists(0).spread(each.iter().copied())), &rows)
    }))
}

/// `-ForEach` aggregates the elements of arrays by position.
fn for_each(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    Ok(keyed(call.invoke(name, element_types(call)?)?, None))
}

/// `-Map` aggregates the values of maps by key.
fn map(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    expect_arguments(call, 1)?;
    let DataType::Map(entry) = &call.types()[0] else { return Err(call.wrong_type(0, "a map")) };
    Ok(keyed(call.invoke(name, entry.fields()[1..].to_vec())?, Some(entry.fields()[0].clone())))
}

/// `-OrNull` and `-OrDefault` say what no rows give. Rows that `-If` leaves out do not count.
fn or_else(call: &AggregateCall, name: &str, suffix: &str) -> Result<Aggregate> {
    if let Some(unconditional) = name.strip_suffix("If").filter(|_| call.registry.aggregate(name).is_none()) {
        return conditional(call, &format!("{unconditional}{suffix}"));
    }
    let inner = call.invoke(name, call.types().to_vec())?;
    let result = if suffix == "OrNull" { inner.result.nullable() } else { inner.result.clone() };
    Ok(seeing_no_nulls(call, inner.defaulting(result)))
}

/// Hides from a combinator the rows that its function would skip because of a NULL.
fn seeing_no_nulls(call: &AggregateCall, aggregate: Aggregate) -> Aggregate {
    if call.takes_nulls() || !call.types().iter().any(has_skipped_nulls) {
        return aggregate;
    }
    let skips = Vec::from_iter(call.types().iter().map(has_skipped_nulls));
    aggregate.feeding(move |states, groups, args| add_some(states, groups, args.columns(), &present_rows(args, &skips)))
}

/// `-SimpleState` gives the result under the type name `SimpleAggregateFunction`.
fn simple_state(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    let inner = call.invoke(name, call.types().to_vec())?;
    let signature = call.with(name, vec![inner.result.clone()]).signature;
    Ok(Aggregate { result: DataType::SimpleAggregateFunction(signature), ..inner })
}

/// `-State` gives the state itself. That of `-Merge` has the type of the states that were merged.
fn state(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    let keeping = AggregateCall { signature: call.signature.clone(), keeps_states: true, ..*call };
    let inner = keeping.invoke(name, call.types().to_vec())?;
    let result = match call.types() {
        [merged @ DataType::AggregateFunction(_)] if name.ends_with("Merge") => merged.clone(),
        _ => {
            let parameters = inner.signature.parameters.iter().map(as_literal).collect::<Result<_>>()?;
            DataType::AggregateFunction(Arc::new(AggregateSignature { parameters, ..(*inner.signature).clone() }))
        }
    };
    Ok(inner.finishing(result, |states, groups| {
        let mut saved = StringsBuilder::default();
        for group in groups {
            saved.push_with(|out| {
                out.push(STATE_VERSION);
                states.save(group, out);
            });
        }
        Ok(saved.finish().into())
    }))
}

/// A parameter as the name of a state's type holds it. A name has only numbers, strings and arrays, so a value that
/// SQL writes in quotes, such as a date, becomes its text.
fn as_literal(parameter: &Scalar) -> Result<Scalar> {
    fn literal_type(given: &DataType) -> DataType {
        match given.unwrapped() {
            DataType::Array(element) => DataType::array(literal_type(element)),
            DataType::Nullable(inner) => literal_type(inner).nullable(),
            DataType::Bool => DataType::UINT8,
            DataType::Enum(_) | DataType::Uuid | DataType::Ipv4 | DataType::Ipv6 => DataType::String,
            time if time.is_date_or_time() || time.is_clock() => DataType::String,
            _ => given.clone(),
        }
    }
    Expr::constant(parameter.clone()).cast(&literal_type(&parameter.data_type))?.evaluate()
}

/// `-Merge` takes states as its rows.
fn merge(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    expect_arguments(call, 1)?;
    // These suffixes only choose rows, so they leave the form of a state as it is.
    let without_row_filters = |mut name: String| {
        while let Some((inner, "If" | "Array", _)) = split(&name).filter(|_| call.registry.aggregate(&name).is_none()) {
            name.truncate(inner.len());
        }
        name
    };
    let stored = if let DataType::AggregateFunction(stored) = &call.types()[0] { Some(stored) } else { None };
    // One quantile and several have the same state, except that only the first records whether all rows were NULL.
    let stored_name = stored.and_then(|stored| {
        let own = call.registry.canonical_name(&stored.name)?;
        let method = own.strip_prefix("quantiles").or(own.strip_prefix("quantile"));
        let number = if name.starts_with("quantiles") { "quantiles" } else { "quantile" };
        let method = method.filter(|_| !stored.arguments.iter().any(has_skipped_nulls));
        Some(method.map_or(own.clone(), |method| format!("{number}{method}")))
    });
    let (stored, stored_name) = stored
        .zip(stored_name.filter(|own| without_row_filters(own.clone()) == without_row_filters(name.to_owned())))
        .ok_or_else(|| call.wrong_type(0, format_args!("a state of {name}")))?;
    let parameters = if call.parameters().is_empty() { &stored.parameters } else { call.parameters() };
    let arguments = stored.arguments.iter().map(DataType::plain).collect();
    let signature = AggregateSignature { name: stored_name, parameters: parameters.to_vec(), arguments };
    let inner = bind(&AggregateCall { signature: Arc::new(signature), ..*call })?;
    Ok(inner.feeding(|states, groups, args| {
        // The type's default value is empty, and stands for no rows.
        for (row, mut saved) in args.strings(0).iter().enumerate().filter(|(_, saved)| !saved.is_empty()) {
            if saved.split_off_first() != Some(&STATE_VERSION) {
                bail!(UnknownFormatVersion, "the state of an aggregate function is damaged, or from another program");
            }
            states.load(groups.of_row(row) as usize, &mut saved)?;
            if !saved.is_empty() {
                bail!(IncorrectData, "the state of an aggregate function has {} bytes too many", saved.len());
            }
        }
        Ok(())
    }))
}

/// `-Distinct` takes each distinct row once.
fn distinct(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    expect_arguments(call, usize::MAX)?;
    let inner = call.invoke(name, call.types().to_vec())?;
    Ok(Aggregate {
        is_order_sensitive: inner.is_order_sensitive,
        ..call.aggregate(inner.result.clone(), Distinct(inner)).ignoring_repeats()
    })
}

/// `-ArgMin` and `-ArgMax` take only the rows in which their last argument is least or greatest.
fn at_extreme(call: &AggregateCall, name: &str, better: Ordering) -> Result<Aggregate> {
    expect_arguments(call, usize::MAX)?;
    let last = call.types().len() - 1;
    call.expect(last, "comparable", |key| !matches!(key, DataType::AggregateFunction(_)))?;
    let inner = call.invoke(name, call.types()[..last].to_vec())?;
    let aggregate = Aggregate {
        is_order_sensitive: inner.is_order_sensitive,
        ..call.aggregate(inner.result.clone(), AtExtreme { inner, better })
    };
    Ok(seeing_no_nulls(call, aggregate))
}

/// `-Resample` gives an array, with a result for each step of its last argument. Its last three parameters are the
/// start, the end and the step.
fn resample(call: &AggregateCall, name: &str) -> Result<Aggregate> {
    const MAX_BUCKETS: i128 = 1 << 20;
    call.expect_counts(3..=usize::MAX, 1..=usize::MAX)?;
    let last = call.types().len() - 1;
    let (own, range) = call.parameters().split_at(call.parameters().len() - 3);
    call.expect(last, "an integer, date or time", |key| {
        let key = key.value_type();
        key.is_integer() || key.is_date_or_time() && key.scale() == 0
    })?;
    let integer = |given: &Scalar| given.value.as_int().filter(|number| number.unsigned_abs() <= u64::MAX.into());
    let [Some(start), Some(end), Some(step @ (1..))] = Vec::from_iter(range.iter().map(integer))[..] else {
        bail!(ArgumentOutOfBound, "-Resample takes a start, an end and a positive step, which are integers");
    };
    let buckets @ ..=MAX_BUCKETS = ((end - start).max(0) + step - 1) / step else {
        bail!(ArgumentOutOfBound, "-Resample can make at most {MAX_BUCKETS} steps");
    };
    let arguments = &call.types()[..last];
    let mut inner = call.with_parameters(own).invoke(name, arguments.to_vec())?;
    // A step with no rows gives what it would if the arguments could not be NULL.
    let plain =
        call.with_parameters(own).invoke(name, arguments.iter().map(|given| given.value_type().clone()).collect());
    if let Some(plain) = plain
        .ok()
        .filter(|_| !call.takes_nulls())
        .filter(|plain| !plain.result.is_nullable() && plain.result.nullable() == inner.result)
    {
        inner = inner.mapped(plain.result, |results| Ok(results.without_nulls()));
    }
    let key = DataType::Number(Primitive::Int128);
    let key = if call.types()[last].is_nullable() { key.nullable() } else { key };
    call.adopt(resampled(inner, start..end, step, buckets as usize)).casting([arguments, &[key]].concat())
}
