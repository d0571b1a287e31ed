//! JOIN in all of its spellings.

use base::settings::JoinStrictness as DefaultStrictness;
use base::{Result, bail, error};
use column::kernels::Comparison;
use column::{DataType, common_type};
use expr::Expr;
use operators::join::{JoinKind, Matches, Side};
use syntax::ast::{self, JoinConstraint, JoinStrictness};

use super::deferred::Clause;
use super::scope::From;
use super::{Binder, Named};
use crate::plan::{Join, JoinKey, Plan};

/// A column of USING, on each side.
struct Shared {
    name: String,
    values: [Expr; 2],
}

impl Binder<'_> {
    pub(super) fn join(&mut self, left: From, right: From, written: &ast::Join) -> Result<From> {
        let (kind, mut sides) = (self.join_kind(written)?, [left, right]);
        // A side whose rows may be missing gets defaults for its columns, so each must be a real column.
        let may_be_missing = [kind.right.keeps_unmatched, kind.left.keeps_unmatched];
        sides.iter_mut().zip(may_be_missing).filter(|side| side.1).for_each(|(side, _)| side.materialize());

        let mut shared = self.shared_columns(&mut sides, &written.constraint)?;
        let mut conditions = match &written.constraint {
            JoinConstraint::On(condition) => {
                let both = sides[0].tables.clone().joined(sides[1].tables.clone(), Vec::new());
                self.over_tables(&both, |binder| binder.condition(condition))?.conjuncts()
            }
            _ => shared.iter().map(|column| self.invoke("equals", column.values.clone())).collect::<Result<_>>()?,
        };
        let is_asof = written.strictness == Some(JoinStrictness::Asof);
        if let (true, Some(last), Some(condition)) = (is_asof, shared.last(), conditions.last_mut()) {
            *condition = self.invoke("greaterOrEquals", last.values.clone())?;
        }
        for deferred in self.deferred_in(&conditions) {
            let side = usize::from(!deferred.kind.inputs().iter().all(|input| sides[0].plan.can_compute(input)));
            self.provide(&mut sides[side].plan, [&mut deferred.slot.expr()], Clause::early("ON"))?;
        }
        let nearest = is_asof.then(|| take_nearest(&mut conditions, &sides[0].plan, &sides[1].plan)).transpose()?;

        for (index, side) in sides.iter_mut().enumerate().filter(|(index, _)| may_be_missing[*index]) {
            let mut values = Vec::from_iter(
                side.tables
                    .columns_mut()
                    .iter_mut()
                    .map(|column| &mut column.expr)
                    .chain(shared.iter_mut().map(|column| &mut column.values[index])),
            );
            for value in values.iter_mut().filter(|_| self.settings.join_use_nulls && kind.gives_matches) {
                **value = value.clone().cast(&value.data_type().nullable())?;
            }
            side.plan.materialize(values);
        }
        let [mut left, right] = sides;
        let mut has_left = Expr::truth(!kind.right.keeps_unmatched);
        if kind.left.keeps_unmatched && kind.right.keeps_unmatched && !shared.is_empty() {
            has_left = Expr::truth(true);
            left.plan.materialize([&mut has_left]);
        }
        let merge = |Shared { name, values: [left, right] }| {
            let expr = match has_left.constant_value() {
                Some(has_left) => {
                    if has_left.is_true() {
                        left
                    } else {
                        right
                    }
                }
                None => Expr::conditional(vec![(has_left.clone(), left)], right)?,
            };
            Ok(Named { name, expr })
        };
        let tables = left.tables.joined(right.tables, shared.into_iter().map(merge).collect::<Result<_>>()?);
        Ok(From {
            plan: Join { nearest, ..Join::new(kind, conditions) }.of(left.plan, right.plan),
            tables,
            totals: left.totals.or(right.totals),
        })
    }

    fn join_kind(&self, join: &ast::Join) -> Result<JoinKind> {
        use ast::JoinKind::{Comma, Cross, Full, Inner, Left, Paste, Right};
        let default = if self.settings.join_default_strictness == DefaultStrictness::Any {
            JoinStrictness::Any
        } else {
            JoinStrictness::All
        };
        let first = Side { keeps_unmatched: false, matches: Matches::First };
        let as_left_join = match (join.kind, join.strictness.unwrap_or(default)) {
            (Paste, _) => bail!(NotImplemented, "PASTE JOIN is not implemented"),
            (Cross | Comma, _) | (Inner, JoinStrictness::All | JoinStrictness::Asof) => JoinKind::INNER,
            (Inner, JoinStrictness::Any) => JoinKind { left: first, right: first, gives_matches: true },
            (Full, JoinStrictness::All) => {
                JoinKind { right: JoinKind::left(true, Matches::All).left, ..JoinKind::left(true, Matches::All) }
            }
            (Left | Right, JoinStrictness::All) | (Left, JoinStrictness::Asof) => JoinKind::left(true, Matches::All),
            (Left | Right, JoinStrictness::Any) => JoinKind::left(true, Matches::First),
            (Left | Right, JoinStrictness::Semi) => JoinKind::left(false, Matches::First),
            (Left | Right, JoinStrictness::Anti) => {
                JoinKind { gives_matches: false, ..JoinKind::left(true, Matches::First) }
            }
            (kind, strictness) => {
                bail!(NotImplemented, "{} JOIN is not implemented", format!("{strictness:?} {kind:?}").to_uppercase())
            }
        };
        Ok(if join.kind == Right { as_left_join.swapped() } else { as_left_join })
    }

    /// The columns of USING, which on both sides take their common type and give up their plain names.
    fn shared_columns(&mut self, sides: &mut [From; 2], constraint: &JoinConstraint) -> Result<Vec<Shared>> {
        let written = match constraint {
            JoinConstraint::Using(columns) => columns.clone(),
            JoinConstraint::Natural => {
                let names = sides[0]
                    .tables
                    .columns()
                    .iter()
                    .filter(|column| column.is_in_asterisk && !column.needs_qualifier)
                    .map(|column| &column.name);
                let common = names.filter(|name| !matches!(sides[1].tables.find(None, name), Ok(None)));
                common.map(|name| ast::Expr::identifier(ast::Name::new(name))).collect()
            }
            _ => Vec::new(),
        };
        let mut shared: Vec<Shared> = Vec::new();
        for item in &written {
            let (left_name, name) = (ast::Expr { alias: None, ..item.clone() }.column_name(), item.column_name());
            if shared.iter().any(|column| column.name == name) {
                continue;
            }
            let indexes = [sides[0].tables.find(None, &left_name)?, sides[1].tables.find(None, &name)?];
            let missing =
                |side| error!(UnknownIdentifier, "the {side} side of the join has no column `{name}`").at(item.span);
            let right = sides[1].tables.columns()[indexes[1].ok_or_else(|| missing("right"))?].expr.clone();
            let left = match indexes[0] {
                Some(index) => sides[0].tables.columns()[index].expr.clone(),
                None => {
                    self.over_tables(&sides[0].tables, |binder| binder.unaliased(item)).map_err(|_| missing("left"))?
                }
            };
            let common = common_type([left.data_type(), right.data_type()]).map_err(|error| error.at(item.span))?;
            let values = [left.cast(&common)?, right.cast(&common)?];
            for ((side, index), value) in sides.iter_mut().zip(indexes).zip(&values) {
                if let Some(column) = index.map(|index| &mut side.tables.columns_mut()[index]) {
                    (column.expr, column.needs_qualifier) = (value.clone(), column.name == name);
                }
            }
            shared.push(Shared { name, values });
        }
        Ok(shared)
    }
}

/// Takes the inequality of an ASOF join out of its conditions, turned so that its left value is the left side's.
fn take_nearest(conditions: &mut Vec<Expr>, left: &Plan, right: &Plan) -> Result<Expr> {
    let mut others =
        conditions.extract_if(.., |condition| JoinKey::find(condition, left, right).is_none()).collect::<Vec<_>>();
    let inequality = others.pop().filter(|_| others.is_empty());
    let nearest = inequality.as_ref().and_then(Expr::as_comparison).and_then(|(comparison, first, second)| {
        let (comparison, first, second) =
            if left.can_compute(first) { (comparison, first, second) } else { (comparison.flipped(), second, first) };
        let is_ordered = |data_type: &DataType| data_type.value_type().primitive().is_some();
        let is_usable = !matches!(comparison, Comparison::Equals | Comparison::NotEquals)
            && left.can_compute(first)
            && right.can_compute(second)
            && is_ordered(first.data_type());
        is_usable.then(|| Expr::compare(comparison, first.clone(), second.clone()))
    });
    nearest.ok_or_else(|| {
        error!(
            InvalidJoinOnExpression,
            "an ASOF join needs equalities and one inequality of numbers or times, each between its two sides"
        )
    })
}
