//! JOIN in all of its spellings.

use base::settings::JoinStrictness as DefaultStrictness;
use base::settings::Limited;
use base::{Result, bail, error};
use column::kernels::{Comparison, SortOrder};
use column::{DataType, Value, common_type};
use expr::Expr;
use expr::cast::CastMode;
use operators::join::{JoinKind, Matches, Side};
use syntax::ast::{self, JoinConstraint, JoinStrictness};

use super::deferred::Clause;
use super::tables::BoundFrom;
use super::totals::BoundTotals;
use super::{Binder, NamedExpr};
use crate::plan::{Join, JoinKey, Plan, Step};

/// A column of USING, on each side.
struct UsingColumn {
    name: String,
    values: [Expr; 2],
}

impl Binder<'_> {
    pub(super) fn join(&mut self, left: BoundFrom, right: BoundFrom, written: &ast::Join) -> Result<BoundFrom> {
        let kind = self.join_kind(written)?;
        let mut sides = [left, right];
        // A side whose rows may be missing gets defaults for its columns, so each must be a real column.
        let is_semi = |side| {
            written.strictness == Some(JoinStrictness::Semi) && written.kind == side && self.settings.join_use_nulls
        };
        let may_be_missing = [
            kind.right.keeps_unmatched || is_semi(ast::JoinKind::Right),
            kind.left.keeps_unmatched || is_semi(ast::JoinKind::Left),
        ];
        // So must the constants of an ASOF join, whose condition has to tell the sides apart.
        let is_asof = written.strictness == Some(JoinStrictness::Asof);
        sides
            .iter_mut()
            .zip(may_be_missing)
            .filter(|&(_, may_be_missing)| may_be_missing || is_asof)
            .for_each(|(side, _)| side.materialize());

        let mut shared = self.using_columns(&mut sides, written)?;
        let mut conditions = self.join_conditions(&mut sides, &shared, written)?;
        let nearest = is_asof.then(|| take_nearest(&mut conditions, &sides[0].plan, &sides[1].plan)).transpose()?;

        let uses_nulls = self.settings.join_use_nulls;
        for (index, side) in sides.iter_mut().enumerate().filter(|(index, _)| may_be_missing[*index]) {
            let own = side.tables.columns_mut().iter_mut().map(|column| &mut column.expr);
            let mut values = Vec::from_iter(own.chain(shared.iter_mut().map(|column| &mut column.values[index])));
            for value in values.iter_mut().filter(|_| uses_nulls) {
                **value = value.clone().cast(&value.data_type().nullable())?;
            }
            side.plan.materialize(values);
        }
        let [mut left, mut right] = sides;
        let is_left_semi = written.strictness == Some(JoinStrictness::Semi) && written.kind == ast::JoinKind::Left;
        let is_any = (self.strictness(written) == JoinStrictness::Any || is_left_semi) && !conditions.is_empty();
        let keys = conditions.iter().filter_map(|condition| JoinKey::find(condition, &left.plan, &right.plan));
        let right_keys = Vec::from_iter(keys.map(|key| key.right));
        let has_one_right_row = written.kind != ast::JoinKind::Right || self.keeps_one_right_row(written);
        if self.settings.join_any_take_last_row && is_any && has_one_right_row && written.kind != ast::JoinKind::Paste {
            keep_last_rows(&mut right.plan, &left.plan, &conditions)?;
        } else if self.keeps_one_right_row(written) && kind.right.keeps_unmatched {
            right.plan.push(Step::distinct(right_keys.clone()));
        }
        self.limit_size(&mut right.plan, Limited::Join, &right_keys);
        let merged = merged(shared, kind, &mut left.plan)?;
        let mut tables = left.tables.joined(right.tables, merged, written.kind == ast::JoinKind::Right);
        tables.is_strict = !self.settings.single_join_prefer_left_table;
        let row_number = (written.kind == ast::JoinKind::Paste).then(|| conditions[0].arguments()[0].clone());
        let mut plan = Join { nearest, ..Join::new(kind, conditions) }.of(left.plan, right.plan);
        if let Some(row_number) = row_number {
            plan.push(Step::sort(vec![(row_number, SortOrder::ASCENDING)]));
        }
        Ok(BoundFrom { plan, tables, totals: left.totals.into_iter().chain(right.totals).reduce(BoundTotals::beside) })
    }

    /// What a pair of rows must meet. The sides get the steps that this needs.
    fn join_conditions(
        &mut self,
        sides: &mut [BoundFrom; 2],
        shared: &[UsingColumn],
        written: &ast::Join,
    ) -> Result<Vec<Expr>> {
        let conditions = match &written.constraint {
            _ if written.kind == ast::JoinKind::Paste => {
                vec![self.invoke("equals", sides.each_mut().map(|side| side.plan.number_rows(Vec::new())))?]
            }
            JoinConstraint::On(condition) => {
                let both = sides[0].tables.clone().joined(sides[1].tables.clone(), Vec::new(), false);
                self.over_tables(&both, |binder| binder.on_conditions(condition, sides))?
            }
            _ => {
                let compare = |(index, column): (usize, &UsingColumn)| {
                    let is_nearest = written.strictness == Some(JoinStrictness::Asof) && index + 1 == shared.len();
                    match same_tuples(column.values.clone(), sides) {
                        Some(same) => Ok(same),
                        None => {
                            self.invoke(if is_nearest { "greaterOrEquals" } else { "equals" }, column.values.clone())
                        }
                    }
                };
                shared.iter().enumerate().map(compare).collect::<Result<_>>()?
            }
        };
        for deferred in self.deferred_in(&conditions) {
            let side = usize::from(!deferred.kind.inputs().iter().all(|input| sides[0].plan.can_compute(input)));
            self.provide(&mut sides[side].plan, [&mut deferred.slot.expr()], Clause::before_windows("ON"))?;
        }
        Ok(conditions)
    }

    fn on_conditions(&mut self, written: &ast::Expr, sides: &[BoundFrom; 2]) -> Result<Vec<Expr>> {
        if let Some(parts @ [_, _, ..]) = written.arguments_of("and") {
            return Ok(parts.iter().map(|part| self.on_conditions(part, sides)).collect::<Result<Vec<_>>>()?.concat());
        }
        if let Some([first, second]) = written.arguments_of("equals")
            && let Some(same) = same_tuples([self.expression(first)?, self.expression(second)?], sides)
        {
            return Ok(vec![same]);
        }
        // A volatile alias is computed for each pair, since no step before the join sees both sides.
        let condition = self.condition(written)?;
        Ok(self.scope().inline_values(&condition).conjuncts())
    }

    fn strictness(&self, join: &ast::Join) -> JoinStrictness {
        let is_any = self.settings.join_default_strictness == DefaultStrictness::Any;
        join.strictness.unwrap_or(if is_any { JoinStrictness::Any } else { JoinStrictness::All })
    }

    fn keeps_one_right_row(&self, join: &ast::Join) -> bool {
        self.settings.any_join_distinct_right_table_keys && self.strictness(join) == JoinStrictness::Any
    }

    fn join_kind(&self, join: &ast::Join) -> Result<JoinKind> {
        use ast::JoinKind::{Comma, Cross, Full, Inner, Left, Paste, Right};
        let first = Side { keeps_unmatched: false, matches: Matches::First };
        let strictness = match join.kind {
            Inner if self.keeps_one_right_row(join) => return Ok(JoinKind::left(false, Matches::First)),
            // The right side is made distinct beforehand.
            Right | Full if self.keeps_one_right_row(join) => JoinStrictness::All,
            _ => self.strictness(join),
        };
        let as_left_join = match (join.kind, strictness) {
            (Cross | Comma | Paste, _) | (Inner, JoinStrictness::All | JoinStrictness::Asof) => JoinKind::INNER,
            (Inner, JoinStrictness::Any) => JoinKind { left: first, right: first, gives_matches: true },
            (Full, JoinStrictness::All) => {
                let outer = JoinKind::left(true, Matches::All);
                JoinKind { right: outer.left, ..outer }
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

    /// The columns of USING. Both sides' columns are cast to a common type, and then need their table's name.
    fn using_columns(&mut self, sides: &mut [BoundFrom; 2], join: &ast::Join) -> Result<Vec<UsingColumn>> {
        let drops_unmatched = match join.strictness {
            Some(JoinStrictness::Semi) => true,
            Some(JoinStrictness::Asof) => false,
            _ => join.kind == ast::JoinKind::Inner,
        };
        let written = match &join.constraint {
            JoinConstraint::Using(columns) => columns.clone(),
            JoinConstraint::Natural => {
                let columns = sides[0].tables.columns().iter();
                let names = columns.filter(|left| left.is_in_asterisk && !left.needs_qualifier).map(|left| &left.name);
                let common = names.filter(|name| !matches!(sides[1].tables.find(None, name), Ok(None)));
                common.map(|name| ast::Expr::identifier(ast::Name::new(name))).collect()
            }
            _ => Vec::new(),
        };
        let mut shared: Vec<UsingColumn> = Vec::new();
        for item in &written {
            let left_name = ast::Expr { alias: None, ..item.clone() }.column_name();
            let name = item.column_name();
            if shared.iter().any(|column| column.name == name) {
                continue;
            }
            let indexes = [sides[0].tables.find(None, &left_name)?, sides[1].tables.find(None, &name)?];
            let missing = |side| {
                error!(UnknownIdentifier, "the {side} side of the join has no column `{name}`")
                    .with_unknown_name(name.to_string())
                    .at(item.span)
            };
            let right = sides[1].tables.columns()[indexes[1].ok_or_else(|| missing("right"))?].expr.clone();
            let left = match indexes[0] {
                Some(index) => sides[0].tables.columns()[index].expr.clone(),
                None => {
                    self.over_tables(&sides[0].tables, |binder| binder.unaliased(item)).map_err(|_| missing("left"))?
                }
            };
            let common = match common_type([left.data_type(), right.data_type()]) {
                Err(_) if drops_unmatched && [&left, &right].iter().all(|key| is_narrow_integer(key.data_type())) => {
                    narrowed_keys(sides, [&left, &right])?
                }
                common => common.map_err(|error| error.at(item.span))?,
            };
            let values = [left.cast(&common)?, right.cast(&common)?];
            for ((side, index), value) in sides.iter_mut().zip(indexes).zip(&values) {
                if let Some(column) = index.map(|index| &mut side.tables.columns_mut()[index]) {
                    column.expr = value.clone();
                }
                side.tables.give_up_name(index, &name);
            }
            shared.push(UsingColumn { name, values });
        }
        Ok(shared)
    }
}

/// Tuples that are keys match as whole values, in which a NULL is an element like any other.
fn same_tuples([first, second]: [Expr; 2], [left, right]: &[BoundFrom; 2]) -> Option<Expr> {
    let is_tuple_of = |side: &BoundFrom, value: &Expr| {
        matches!(value.data_type(), DataType::Tuple(_)) && !value.columns().is_empty() && side.plan.can_compute(value)
    };
    let are_keys = |first, second| is_tuple_of(left, first) && is_tuple_of(right, second);
    let common = common_type([first.data_type(), second.data_type()]).ok()?;
    (common.holds(&DataType::is_nullable) && (are_keys(&first, &second) || are_keys(&second, &first))).then_some(())?;
    Some(first.clone().cast(&common).ok()?.is_same_as(second.clone().cast(&common).ok()?))
}

/// What the plain names of USING stand for: in each row, the value of a side that is there.
fn merged(shared: Vec<UsingColumn>, kind: JoinKind, left: &mut Plan) -> Result<Vec<NamedExpr>> {
    let is_full = kind.left.keeps_unmatched && kind.right.keeps_unmatched;
    let mut has_left = Expr::truth(is_full || !kind.right.keeps_unmatched);
    if is_full && !shared.is_empty() {
        // As a column, it is 0 where the left row is missing.
        left.materialize([&mut has_left]);
    }
    let merge = |UsingColumn { name, values: [left, right] }| {
        let expr = match has_left.constant_value().map(Value::is_true) {
            Some(true) => left,
            Some(false) => right,
            None => Expr::conditional(vec![(has_left.clone(), left)], right)?,
        };
        Ok(NamedExpr { name, expr })
    };
    shared.into_iter().map(merge).collect()
}

/// Takes the inequality of an ASOF join out of its conditions, turned so that its left value is the left side's.
fn take_nearest(conditions: &mut Vec<Expr>, left: &Plan, right: &Plan) -> Result<Expr> {
    let mut others =
        conditions.extract_if(.., |condition| JoinKey::find(condition, left, right).is_none()).collect::<Vec<_>>();
    let inequality = others.pop().filter(|_| others.is_empty());
    let nearest = inequality.as_ref().and_then(Expr::as_comparison).and_then(|(comparison, first, second)| {
        let (comparison, first, second) =
            if left.can_compute(first) { (comparison, first, second) } else { (comparison.flipped(), second, first) };
        let is_ordered =
            |data_type: &DataType| data_type.value_type().primitive().is_some() || data_type.value_type().is_256_bit();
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

fn is_narrow_integer(data_type: &DataType) -> bool {
    let data_type = data_type.value_type();
    data_type.is_integer() && data_type.primitive().is_some()
}

/// No type holds both a signed and a large unsigned key. So an inner or semi join compares them in the narrower type, which
/// this returns. It first drops the rows whose keys do not fit that type, since they can match nothing.
fn narrowed_keys(sides: &mut [BoundFrom; 2], keys: [&Expr; 2]) -> Result<DataType> {
    let width = |key: &Expr| key.data_type().value_type().primitive().map(|kind| (kind.bytes(), kind.is_signed()));
    let wider = usize::from(width(keys[0]) < width(keys[1]));
    let narrow = keys[1 - wider].data_type().plain();
    let fitted = keys[wider].clone().cast_with(&narrow.nullable(), CastMode::AccurateOrNull)?;
    sides[wider].plan.push(Step::Filter(vec![fitted.is_null().negated()]));
    Ok(if keys[wider].data_type().is_nullable() { narrow.nullable() } else { narrow })
}

/// Leaves the right side of a join the last row of each key.
fn keep_last_rows(right: &mut Plan, left: &Plan, conditions: &[Expr]) -> Result<()> {
    let mut keys = Vec::new();
    for condition in conditions.iter().filter(|condition| !left.can_compute(condition)) {
        // A condition on the right side alone parts its rows as a key does.
        keys.push(match JoinKey::find(condition, left, right) {
            Some(key) => key.right,
            None if right.can_compute(condition) => condition.clone().negated(),
            None => bail!(NotImplemented, "join_any_take_last_row is implemented only for a join on equalities"),
        });
    }
    keys.extend(keys.is_empty().then(|| Expr::truth(true)));
    let position = right.number_rows(Vec::new());
    right.push(Step::sort(vec![(position, SortOrder { descending: true, nulls_first: false })]));
    right.push(Step::LimitBy { keys, offset: 0, count: 1 });
    Ok(())
}
