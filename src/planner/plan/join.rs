//! The join step, and finding the keys in its condition.

use std::sync::Arc;

use column::kernels::Comparison;
use column::{DataType, Primitive, common_type};
use expr::cast::CastMode;
use expr::{ColumnId, Expr, RuntimeFilter};
use operators::join::JoinKind;

use super::{Plan, Step};

#[derive(Clone)]
pub struct Join {
    pub kind: JoinKind,
    /// All must hold for a pair of rows to match.
    pub conditions: Vec<Expr>,
    /// For ASOF, the comparison of a left with a right value.
    pub nearest: Option<Expr>,
    /// Whether it makes no difference which of a row's matches is taken as the first.
    pub takes_any_match: bool,
    /// The left key columns whose scans are to receive the right side's keys.
    pub runtime_filters: Vec<(ColumnId, Arc<RuntimeFilter>)>,
}

/// An equality of a left and a right value, whose types differ at most in `Nullable`.
pub struct JoinKey {
    pub left: Expr,
    pub right: Expr,
    pub matches_nulls: bool,
}

/// A comparison of a left with a right value of the same layout, which every match meets.
pub struct Inequality {
    pub left: Expr,
    pub comparison: Comparison,
    pub right: Expr,
}

impl Join {
    pub fn new(kind: JoinKind, conditions: Vec<Expr>) -> Self {
        Self { kind, conditions, nearest: None, takes_any_match: false, runtime_filters: Vec::new() }
    }

    pub fn of(self, left: Plan, right: Plan) -> Plan {
        Plan::new(Step::Join(self), vec![left, right])
    }

    /// Whether it is a filter on all pairs of rows, and so can change places with others of its kind.
    pub fn is_inner(&self) -> bool {
        self.kind == JoinKind::INNER && self.nearest.is_none()
    }

    /// The conditions that a hash table can answer, and the rest.
    pub fn keys(&self, left: &Plan, right: &Plan) -> (Vec<JoinKey>, Vec<Expr>) {
        let mut keys = Vec::new();
        let mut rest = Vec::new();
        for condition in &self.conditions {
            match JoinKey::find(condition, left, right) {
                Some(key) => keys.push(key),
                None => rest.push(condition.clone()),
            }
        }
        (keys, rest)
    }

    /// The comparisons that a search can answer. A lower and an upper bound on one value come first, since together they
    /// are likely to leave few rows.
    pub fn inequalities(&self, left: &Plan, right: &Plan) -> Vec<Inequality> {
        let all = Vec::from_iter(self.conditions.iter().filter_map(|part| Inequality::find(part, left, right)));
        let mut pairs = (0..all.len()).flat_map(|first| (first + 1..all.len()).map(move |second| [first, second]));
        let pair = pairs.find(|&[first, second]| all[first].forms_range_with(&all[second]));
        let mut numbered = Vec::from_iter(all.into_iter().enumerate());
        numbered.sort_by_key(|(index, _)| !pair.is_some_and(|pair| pair.contains(index)));
        numbered.into_iter().map(|(_, inequality)| inequality).collect()
    }

    /// The keys of each branch of a condition that is an OR, if all its branches have some.
    pub fn alternative_keys(&self, left: &Plan, right: &Plan) -> Vec<Vec<JoinKey>> {
        let keys = |branch: &Expr| {
            Vec::from_iter(branch.conjuncts().iter().filter_map(|part| JoinKey::find(part, left, right)))
        };
        let mut each = self.conditions.iter().map(|condition| Vec::from_iter(condition.disjuncts().iter().map(keys)));
        each.find(|branches| branches.iter().all(|keys| !keys.is_empty())).unwrap_or_default()
    }
}

impl JoinKey {
    pub fn find(condition: &Expr, left: &Plan, right: &Plan) -> Option<Self> {
        let (name @ ("equals" | "isNotDistinctFrom"), [first, second]) = (condition.name(), condition.arguments())
        else {
            return None;
        };
        let in_one_type = (name == "equals").then(|| in_one_type(first, second)).flatten();
        let (first, second) = in_one_type.as_ref().map_or((first, second), |[first, second]| (first, second));
        let is_from = |side: &Plan, value: &Expr| !value.columns().is_empty() && side.can_compute(value);
        let (left, right) = [(first, second), (second, first)]
            .into_iter()
            .find(|pair| is_from(left, pair.0) && is_from(right, pair.1))?;
        let types = [left, right].map(|value| value.data_type().value_type().plain());
        let is_narrow_integer =
            |data_type: &DataType| data_type.is_integer() && data_type.primitive() != Some(Primitive::UInt128);
        let common = common_type(&types)
            .ok()
            .or(types.iter().all(is_narrow_integer).then_some(DataType::Number(Primitive::Int128)))?;
        // Tuples compare as NULL if an element is, which a hash table would not know.
        if condition.is_volatile() || name == "equals" && common.fields().iter().any(DataType::is_nullable) {
            return None;
        }
        let converted = |value: &Expr| match value.data_type() {
            data_type if data_type.value_type().plain() == common => Some(value.clone()),
            data_type => {
                value.clone().cast(&if data_type.is_nullable() { common.nullable() } else { common.clone() }).ok()
            }
        };
        Some(Self { left: converted(left)?, right: converted(right)?, matches_nulls: name != "equals" })
    }
}

/// Numbers that no type holds both of are compared by their difference. They are equal just if one, converted exactly to
/// the integer type of the other, is equal to it. So this gives the two as keys.
fn in_one_type(difference: &Expr, zero: &Expr) -> Option<[Expr; 2]> {
    let ("exactDifference", [first, second]) = (difference.name(), difference.arguments()) else { return None };
    let (integer, other) = if first.data_type().value_type().is_integer() { (first, second) } else { (second, first) };
    let [target, source] = [integer, other].map(|value| value.data_type().value_type().plain());
    if !target.is_integer() || !source.is_integer() && !source.is_float() || zero.constant_value()?.as_float()? != 0.0 {
        return None;
    }
    Some([integer.clone(), other.clone().cast_with(&target.nullable(), CastMode::AccurateOrNull).ok()?])
}

impl Inequality {
    fn forms_range_with(&self, other: &Self) -> bool {
        let is_less = |inequality: &Self| matches!(inequality.comparison, Comparison::Less | Comparison::LessOrEquals);
        let shares_columns =
            self.left.columns() == other.left.columns() || self.right.columns() == other.right.columns();
        shares_columns && is_less(self) != is_less(other)
    }

    fn find(condition: &Expr, left: &Plan, right: &Plan) -> Option<Self> {
        let (mut comparison, first, second) = condition.as_comparison().filter(|_| !condition.is_volatile())?;
        let mut values = [first.clone(), second.clone()];
        if let ("exactDifference", [first, second]) = (first.name(), first.arguments()) {
            // No type holds both numbers. Rounding keeps their order, but may make them equal.
            let rounded = |value: &Expr| value.clone().cast(&DataType::FLOAT64.nullable()).ok();
            values = [rounded(first)?, rounded(second)?];
            comparison = match comparison {
                Comparison::Less => Comparison::LessOrEquals,
                Comparison::Greater => Comparison::GreaterOrEquals,
                other => other,
            };
        }
        if !left.can_compute(&values[0]) {
            values.reverse();
            comparison = comparison.flipped();
        }
        let is_usable = |side: &Plan, value: &Expr| {
            let data_type = value.data_type().value_type().plain();
            let is_ordered =
                data_type.primitive().is_some() && !data_type.is_256_bit() || data_type == DataType::String;
            is_ordered && !value.columns().is_empty() && side.can_compute(value)
        };
        let [first, second] = values;
        let is_inequality = !matches!(comparison, Comparison::Equals | Comparison::NotEquals);
        (is_inequality && is_usable(left, &first) && is_usable(right, &second)).then_some(Self {
            left: first,
            comparison,
            right: second,
        })
    }
}
