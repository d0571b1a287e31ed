//! Calls with an OVER clause.

use base::{Result, bail, error};
use column::kernels::SortOrder;
use column::{AggregateSignature, DataType, Scalar, Value, common_type};
use expr::{About, Expr};
use operators::window::{Bound, Frame, FrameUnit, WindowFunction};
use syntax::ast::{self, FrameBound};
use text::ToText;

use super::Binder;
use super::deferred::{Clause, Deferred, DeferredKind};
use super::totals::BoundTotals;
use crate::plan::{Plan, SortKey, Step, WindowCall, default_of};

pub fn is_window_function(name: &str) -> bool {
    crate::WINDOW_FUNCTIONS.iter().flat_map(About::names).any(|known| known.eq_ignore_ascii_case(name))
}

#[derive(Clone)]
pub struct BoundWindow {
    partition_by: Vec<Expr>,
    order_by: Vec<SortKey>,
    call: WindowCall,
    /// As written, which tells one function from another.
    function: String,
}

impl BoundWindow {
    pub fn inputs(&self) -> impl Iterator<Item = &Expr> {
        self.partition_by.iter().chain(self.order_by.iter().map(|key| &key.0)).chain(&self.call.arguments)
    }

    fn has_same_order(&self, other: &Self) -> bool {
        self.partition_by == other.partition_by && self.order_by == other.order_by
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.has_same_order(other)
            && (&self.function, &self.call.arguments, &self.call.frame)
                == (&other.function, &other.call.arguments, &other.call.frame)
    }
}

impl Binder<'_> {
    pub(super) fn window_call(&mut self, call: &ast::Call, over: &ast::Over, whole: &ast::Expr) -> Result<Expr> {
        if call.name.text.eq_ignore_ascii_case("nonNegativeDerivative") {
            return self.non_negative_derivative(call, whole);
        }
        let window = match over {
            ast::Over::Named(name) => self.named_window(name, self.scope().windows.len())?,
            ast::Over::Window(window) => self.with_parent(window, self.scope().windows.len())?,
        };
        let partition_by = self.arguments(&window.partition_by)?;
        let order_by = window
            .order_by
            .iter()
            .map(|key| self.expression(&key.expr).and_then(|value| self.sort_key(value, key)))
            .collect::<Result<Vec<_>>>()?;
        let frame = match &window.frame {
            Some(frame) => self.frame(frame, &order_by)?,
            None => Frame { unit: FrameUnit::Range, start: Bound::Unbounded, end: Bound::Offset(Value::Int(0)) },
        };
        let (bound, data_type) = self.window_function(call, frame)?;
        let function = ast::Call { over: None, ..call.clone() }.into_expr(whole.span).to_string();
        Ok(self.defer(
            &whole.column_name(),
            data_type,
            DeferredKind::Window(BoundWindow { partition_by, order_by, call: bound, function }),
            whole.span,
        ))
    }

    /// A window among the first `visible` of the WINDOW clause.
    fn named_window(&self, name: &ast::Name, visible: usize) -> Result<ast::Window> {
        let windows = &self.scope().windows[..visible];
        let unknown = || {
            error!(BadArguments, "unknown window `{}`", name.text)
                .at(name.span)
                .suggest(&name.text, windows.iter().map(|known| &known.0.text))
        };
        let index = windows.iter().position(|known| known.0 == *name).ok_or_else(unknown)?;
        self.with_parent(&windows[index].1, index)
    }

    fn with_parent(&self, window: &ast::Window, visible: usize) -> Result<ast::Window> {
        let Some(name) = &window.parent else { return Ok(window.clone()) };
        let parent = self.named_window(name, visible)?;
        if !window.partition_by.is_empty()
            || parent.frame.is_some()
            || !window.order_by.is_empty() && !parent.order_by.is_empty()
        {
            return Err(
                error!(BadArguments, "a window may only add an order and a frame to `{}`", name.text).at(name.span)
            );
        }
        Ok(ast::Window {
            order_by: [parent.order_by, window.order_by.clone()].concat(),
            frame: window.frame.clone(),
            ..parent
        })
    }

    fn frame(&mut self, frame: &ast::Frame, order_by: &[SortKey]) -> Result<Frame> {
        let unit = match frame.unit {
            ast::FrameUnit::Rows => FrameUnit::Rows,
            ast::FrameUnit::Range => FrameUnit::Range,
            ast::FrameUnit::Groups => FrameUnit::Groups,
        };
        let start = self.frame_bound(&frame.start, unit, order_by)?;
        let end = self.frame_bound(&frame.end, unit, order_by)?;
        let is_reversed =
            matches!((&start, &end), (Bound::Offset(start), Bound::Offset(end)) if start.as_float() > end.as_float());
        if is_reversed || frame.start == FrameBound::UnboundedFollowing || frame.end == FrameBound::UnboundedPreceding {
            bail!(BadArguments, "the frame ends before it starts");
        }
        Ok(Frame { unit, start, end })
    }

    fn frame_bound(&mut self, bound: &FrameBound, unit: FrameUnit, order_by: &[SortKey]) -> Result<Bound> {
        let Some(written) = bound.offset() else {
            return Ok(if *bound == FrameBound::CurrentRow { Bound::Offset(Value::Int(0)) } else { Bound::Unbounded });
        };
        let offset = self.constant(written, "the offset of a frame")?;
        let measure = match (unit, order_by) {
            (FrameUnit::Range, [(key, _)]) => match key.data_type().value_type() {
                key if key.is_float() => DataType::FLOAT64,
                key if key.is_number() || key.is_date_or_time() => DataType::decimal_of_width(16, key.scale()),
                key => bail!(NotImplemented, "a RANGE frame cannot measure distances in {key}"),
            },
            (FrameUnit::Range, _) => bail!(BadArguments, "a RANGE frame with an offset needs exactly one ORDER BY key"),
            _ => DataType::INT32,
        };
        let sign = if matches!(bound, FrameBound::Preceding(_)) { -1 } else { 1 };
        let converted = Expr::from(offset.clone())
            .cast_with(&measure, expr::cast::CastMode::Accurate)
            .and_then(|offset| offset.evaluate());
        match converted.ok().filter(|_| offset.data_type.is_number()).map(|offset| offset.value) {
            Some(Value::Int(offset @ 0..)) => Ok(Bound::Offset(Value::Int(sign * offset))),
            Some(Value::Float(offset @ 0.0..)) => Ok(Bound::Offset(Value::Float(sign as f64 * offset))),
            _ => {
                Err(error!(BadArguments, "{} cannot be the offset of this frame", offset.to_literal()).at(written.span))
            }
        }
    }

    /// The call, and the type of its result.
    fn window_function(&mut self, call: &ast::Call, mut frame: Frame) -> Result<(WindowCall, DataType)> {
        let name = call.name.text.to_ascii_lowercase();
        if !is_window_function(&name) {
            let bound = self.aggregate_function(call)?;
            let result = bound.function.result.clone();
            return Ok((
                WindowCall { function: WindowFunction::Aggregate(bound.function), arguments: bound.arguments, frame },
                result,
            ));
        }
        let mut arguments = self.arguments(&call.arguments)?;
        let (function, result) = match (name.replace('_', "").as_str(), &arguments[..]) {
            ("rownumber", _) => (WindowFunction::RowNumber, DataType::UINT64),
            ("rank", _) => (WindowFunction::Rank, DataType::UINT64),
            ("denserank", _) => (WindowFunction::DenseRank, DataType::UINT64),
            ("percentrank", _) => (WindowFunction::PercentRank, DataType::FLOAT64),
            ("cumedist", _) => (WindowFunction::CumeDist, DataType::FLOAT64),
            ("ntile", [buckets]) => match buckets.constant_value() {
                Some(&Value::Int(count @ 1..)) if buckets.data_type().is_integer() => {
                    (WindowFunction::Ntile(count as u64), DataType::UINT64)
                }
                None => bail!(NotImplemented, "ntile with a number of buckets that is not constant is not implemented"),
                Some(_) => bail!(BadArguments, "ntile needs a whole number of buckets above 0"),
            },
            ("nthvalue", [_, _]) => (WindowFunction::NthValue, complete_pick_arguments(&mut arguments)?),
            (shift @ ("lag" | "lead" | "laginframe" | "leadinframe"), [_] | [_, _] | [_, _, _]) => {
                if !shift.ends_with("inframe") {
                    frame = Frame { unit: FrameUnit::Rows, start: Bound::Unbounded, end: Bound::Unbounded };
                }
                let backwards = shift.starts_with("lag");
                let result = complete_pick_arguments(&mut arguments)?;
                let distance = arguments[1].constant_value().and_then(|distance| distance.as_int()?.try_into().ok());
                (WindowFunction::Shift { backwards, distance }, result)
            }
            _ => bail!(
                NumberOfArgumentsDoesntMatch,
                "function {} cannot take {} arguments",
                call.name.text,
                arguments.len()
            ),
        };
        Ok((WindowCall { function, arguments, frame }, result))
    }

    /// The row of totals is a partition of its own. The windows among `used` must be in `plan` already.
    pub(super) fn define_windows(&self, totals: &mut BoundTotals, plan: &mut Plan, used: &[Deferred]) -> Result<()> {
        for Deferred { slot, kind, .. } in used {
            let DeferredKind::Window(window) = kind else { continue };
            let mut call = window.call.clone();
            self.provide(plan, &mut call.arguments, Clause::after_windows("SELECT"))?;
            // A function that cannot be computed outside an aggregation leaves the default.
            if let Ok(value) = self.over_one_row(call).and_then(|value| value.cast(&slot.data_type)) {
                totals.define([(&slot.expr(), &value)]);
            }
        }
        Ok(())
    }

    fn over_one_row(&self, WindowCall { function, arguments, frame }: WindowCall) -> Result<Expr> {
        let offset = |bound: &Bound| if let Bound::Offset(offset) = bound { offset.as_float() } else { Some(0.0) };
        let is_in_frame = offset(&frame.start) <= Some(0.0) && offset(&frame.end) >= Some(0.0);
        let picked = |wanted: i128| {
            let is_own = self.invoke("equals", [arguments[1].clone(), Scalar::integer(wanted).into()])?;
            let is_own = Expr::and([is_own, Expr::truth(is_in_frame)]);
            Expr::conditional(vec![(is_own, arguments[0].clone())], arguments[2].clone())
        };
        match function {
            WindowFunction::PercentRank => Ok(Scalar::integer(0).into()),
            WindowFunction::Shift { .. } => picked(0),
            WindowFunction::NthValue => picked(1),
            WindowFunction::Aggregate(function) if !is_in_frame => Ok(default_of(&function.result)),
            WindowFunction::Aggregate(function) => {
                let name = AggregateSignature { arguments: Vec::new(), ..(*function.signature).clone() }.to_string();
                let arguments = if arguments.is_empty() { vec![Expr::truth(true)] } else { arguments };
                self.invoke("initializeAggregation", [vec![Scalar::string(name).into()], arguments].concat())
            }
            _ => Ok(Scalar::integer(1).into()),
        }
    }

    /// Adds the step for `wanted`, and for all other calls that share its order.
    pub(super) fn add_windows(&self, plan: &mut Plan, wanted: &BoundWindow) -> Result<()> {
        let calls = self.scope().deferred.iter().filter_map(|deferred| match &deferred.kind {
            DeferredKind::Window(window) if window.has_same_order(wanted) => {
                Some((deferred.slot.clone(), window.call.clone()))
            }
            _ => None,
        });
        let mut step = Step::Window {
            partition_by: wanted.partition_by.clone(),
            order_by: wanted.order_by.clone(),
            calls: calls.collect(),
        };
        self.provide(plan, step.expressions_mut(), Clause::before_windows("another window function"))?;
        plan.materialize(step.expressions_mut().into_iter().filter(|expr| expr.as_constant().is_none()));
        if let Step::Window { partition_by, order_by, .. } = &step {
            let keys = Vec::from_iter(
                partition_by.iter().map(|key| (key.clone(), SortOrder::ASCENDING)).chain(order_by.clone()),
            );
            if !keys.is_empty() {
                self.limit_size(plan, base::settings::Limited::Sort, &[]);
                plan.push(Step::sort(keys));
            }
        }
        plan.push(step);
        Ok(())
    }
}

/// Completes the arguments of a function that picks another row's value: the value, a number and a default.
fn complete_pick_arguments(arguments: &mut Vec<Expr>) -> Result<DataType> {
    let number = arguments.get(1).cloned().unwrap_or_else(|| Scalar::integer(1).into());
    if !number.data_type().unwrapped().is_integer() {
        bail!(BadArguments, "the offset of a window function must be an integer, not {}", number.data_type());
    }
    let default = arguments.get(2).cloned().unwrap_or_else(|| default_of(arguments[0].data_type()));
    let result = common_type([&arguments[0].data_type().plain(), &default.data_type().plain()])?;
    *arguments = vec![arguments[0].clone().cast(&result)?, number.cast(&DataType::INT64)?, default.cast(&result)?];
    Ok(result)
}
