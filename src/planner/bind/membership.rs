//! IN, with a list, an array, a subquery or a table on its right.

use std::sync::Arc;

use base::settings::{GroupByOverflowMode, Limited, SizeLimit};
use base::{Result, bail};
use column::kernels::Comparison;
use column::{Chunk, ColumnBuilder, DataType, Mixed, Primitive, Scalar, Value, common_type};
use expr::cast::{CastMode, cast};
use expr::{Expr, Set};
use syntax::ast::{self, ExprKind};
use text::ToText;

use super::decorrelate::Correlated;
use super::{Binder, BoundQuery, NamedExpr};
use crate::plan::merge;

impl Binder<'_> {
    pub(super) fn membership(
        &mut self,
        value: &ast::Expr,
        members: &ast::Expr,
        matches_nulls: bool,
        whole: &ast::Expr,
    ) -> Result<Expr> {
        let value = self.expression(value)?;
        if value.data_type().holds(&|part| matches!(part.as_mixed(), Some(Mixed::Dynamic { .. }))) {
            bail!(IllegalTypeOfArgument, "IN cannot take {}; cast it to one type first", value.data_type());
        }
        let value = by_number(value)?;
        if let Some(query) = self.member_query(members)? {
            return self.in_query(value, query, matches_nulls, whole);
        }
        if value.data_type().is_nothing() && !matches_nulls {
            return Ok(Scalar::null().into());
        }
        let written = members.arguments_of("array").or(members.arguments_of("tuple"));
        let members = match written.filter(|_| members.alias.is_none()) {
            Some(elements) => self.written_members(members, elements, value.data_type())?,
            None => match self.expression(members)? {
                member if depth(member.data_type()) <= depth(value.data_type()) => vec![member],
                ref list if let Some(list) = list.as_constant() => elements_of(list),
                array if array.data_type().element().is_some() => {
                    return keeping_null(&value, self.invoke("has", [array, value.clone()])?, matches_nulls);
                }
                tuple => self.parts(&tuple)?,
            },
        };
        if let Some(constants) = members.iter().map(Expr::as_constant).collect() {
            return self.in_constants(&value, constants, matches_nulls);
        }
        // The members need no common type. One that cannot be compared is converted, or else does not match.
        let matches = members.into_iter().map(|member| {
            self.equality(value.clone(), member.clone(), matches_nulls).or_else(|error| {
                let converted = member.cast_with(&value.data_type().plain().nullable(), CastMode::AccurateOrNull);
                self.equality(value.clone(), converted.map_err(|_| error)?, false)
            })
        });
        let is_in = self.invoke("ifNull", [Expr::or(matches.collect::<Result<Vec<_>>>()?), Expr::truth(false)])?;
        keeping_null(&value, is_in, matches_nulls)
    }

    /// The members of a `list` that is written out: its `elements`, which need no common type. If the list is nested
    /// no deeper than the value that is looked for, as in `(a, b) IN (1, 2)`, it is itself the one member.
    fn written_members(&mut self, list: &ast::Expr, elements: &[ast::Expr], wanted: &DataType) -> Result<Vec<Expr>> {
        let elements = self.arguments(elements)?;
        let deepest = elements.iter().map(|element| depth(element.data_type())).max();
        let is_one_member =
            deepest < Some(depth(wanted)) && elements.iter().any(|element| !element.data_type().is_nothing());
        let is_empty_tuple = *wanted.value_type() == DataType::tuple([]) && list.arguments_of("tuple") == Some(&[]);
        Ok(if is_one_member || is_empty_tuple { vec![self.expression(list)?] } else { elements })
    }

    fn in_constants(&self, value: &Expr, members: Vec<&Scalar>, matches_nulls: bool) -> Result<Expr> {
        let values = self.parts(value)?;
        let types = Vec::from_iter(values.iter().map(|value| value.data_type().plain()));
        if let DataType::Enum(known) = value.data_type().value_type()
            && self.settings.validate_enum_literals_in_operators
            && let Some(name) = members
                .iter()
                .find(|member| member.value.as_bytes().is_some_and(|name| known.number_of(name).is_none()))
        {
            bail!(UnknownElementOfEnum, "{} is not a member of {}", name.to_literal(), value.data_type());
        }
        let rows = members.into_iter().filter_map(|member| as_row(member, value.data_type(), &types).transpose());
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let column = |(index, data_type): (usize, &DataType)| {
            ColumnBuilder::from_values(&data_type.nullable(), rows.iter().map(|row| &row[index]))
        };
        let rows = Chunk::new(types.iter().enumerate().map(column).collect(), rows.len());
        let set = Set::of_constants(types, matches_nulls, &rows);
        // Under `break` the list stays whole, since it comes as one block.
        if let Some(SizeLimit { rows: most @ 1.., mode: GroupByOverflowMode::Throw, .. }) =
            self.settings.size_limit(Limited::Set)
            && let Some(count) = set.sorted().map(|distinct| distinct.rows as u64).filter(|&count| count > most)
        {
            bail!(SetSizeLimitExceeded, "the list after IN has {count} rows, but max_rows_in_set is {most}");
        }
        Ok(Expr::is_in(values, Arc::new(set)))
    }

    fn equality(&self, value: Expr, member: Expr, matches_nulls: bool) -> Result<Expr> {
        self.invoke(if matches_nulls { "isNotDistinctFrom" } else { "equals" }, [value, member])
    }

    /// The elements of a tuple, or else the value itself.
    fn parts(&self, value: &Expr) -> Result<Vec<Expr>> {
        match value.data_type().unwrapped().fields().len() {
            0 => Ok(vec![value.clone()]),
            _ if value.name() == "tuple" => Ok(value.arguments().to_vec()),
            count => (1..=count as i128)
                .map(|position| self.invoke("tupleElement", [value.clone(), Scalar::integer(position).into()]))
                .collect(),
        }
    }

    /// The query that the right side of IN stands for, if it is a subquery, an alias of one, or names a table.
    fn member_query(&mut self, members: &ast::Expr) -> Result<Option<BoundQuery>> {
        let parts = match &members.kind {
            ExprKind::Subquery(query) => return self.query(query).map(Some),
            ExprKind::Identifier(parts) => parts,
            _ => return Ok(None),
        };
        let table = match &parts[..] {
            [name]
                if let Some(ExprKind::Subquery(query)) =
                    self.definition_of(&name.text).as_deref().map(|definition| &definition.kind) =>
            {
                // The alias of a subquery that gives one array stands for that array.
                let bound = self.query(query)?;
                let is_array = matches!(&bound.columns[..], [only] if only.expr.data_type().element().is_some());
                return Ok((!is_array).then_some(bound));
            }
            _ if self.identifier(parts, members.span).is_ok() => return Ok(None),
            [table] => ast::TableName { database: None, table: table.clone() },
            [database, table] => ast::TableName { database: Some(database.clone()), table: table.clone() },
            _ => return Ok(None),
        };
        self.query(&ast::Select::all_of(ast::TableSource::Table(table), members.span).into()).map(Some)
    }

    fn in_query(&mut self, value: Expr, mut query: BoundQuery, matches_nulls: bool, whole: &ast::Expr) -> Result<Expr> {
        let values = self.parts(&value)?;
        // A column of tuples holds whole values, in which a NULL is an element like any other.
        let matches_nulls = matches_nulls || values.len() > 1 && query.columns.len() == 1;
        let members =
            if let ([only], 2..) = (&query.values()[..], values.len()) { self.parts(only)? } else { query.values() };
        if members.len() != values.len() {
            bail!(
                NumberOfColumnsDoesntMatch,
                "IN has {} values on its left and {} columns on its right",
                values.len(),
                members.len()
            );
        }
        if Correlated::find(&query, None).is_some() {
            let equalities =
                values.into_iter().zip(members).map(|(value, member)| self.equality(value, member, matches_nulls));
            query.plan = query.plan.filtered(equalities.collect::<Result<_>>()?);
            return keeping_null(&value, self.has_rows(query, whole)?, matches_nulls);
        }
        let values =
            values.into_iter().zip(&members).map(|(value, member)| without_minus_zero(value, member.data_type()));
        let values = values.collect::<Result<Vec<_>>>()?;
        let types = Vec::from_iter(values.iter().map(|value| value.data_type().plain()));
        query.columns.clear();
        for (member, data_type) in members.into_iter().zip(&types) {
            let (target, mode) = conversion(member.data_type(), data_type);
            let expr = match data_type.is_nothing() {
                true => Scalar::null().into(),
                false => member.clone().cast_with(&target, mode)?,
            };
            if matches_nulls && (mode == CastMode::AccurateOrNull || data_type.is_nothing()) {
                query.plan = query.plan.filtered(vec![Expr::or([member.is_null(), expr.clone().is_null().negated()])]);
            }
            query.columns.push(NamedExpr { name: String::new(), expr });
        }
        let members = query.values();
        self.limit_size(&mut query.plan, Limited::Set, &members);
        Ok(Expr::is_in(values, self.set_of(query, Set::new(types, matches_nulls))))
    }

    /// The set for `query` to fill, which is `new` unless an earlier one has the same members.
    fn set_of(&mut self, query: BoundQuery, new: Set) -> Arc<Set> {
        /// Only this many of the latest are looked at, which bounds the time that it takes.
        const MAX_CANDIDATES: usize = 32;
        let values = query.values();
        let is_same = |(set, known): &&(Arc<Set>, BoundQuery)| {
            set.types() == new.types()
                && set.matches_nulls() == new.matches_nulls()
                && merge(&known.plan, &query.plan)
                    .is_some_and(|merged| values.iter().map(|value| merged.renamed(value)).eq(known.values()))
        };
        if self.settings.query_plan_enable_optimizations
            && !values.iter().any(Expr::is_volatile)
            && let Some((set, _)) = self.sets.iter().rev().take(MAX_CANDIDATES).find(is_same)
        {
            return set.clone();
        }
        let set = Arc::new(new);
        self.sets.push((set.clone(), query));
        set
    }
}

/// Makes a test that needs no set give NULL for NULL, as a set does.
fn keeping_null(value: &Expr, is_in: Expr, matches_nulls: bool) -> Result<Expr> {
    if matches_nulls || !value.data_type().is_nullable() {
        return Ok(is_in);
    }
    Expr::conditional(vec![(value.clone().is_null(), Scalar::null().into())], is_in)
}

/// A set tells the two zeros of a float apart, but integers and decimals have one, which both must find.
fn without_minus_zero(value: Expr, member: &DataType) -> Result<Expr> {
    let own = value.data_type().value_type().plain();
    if !own.is_float() || !member.value_type().is_number() || member.value_type().is_float() {
        return Ok(value);
    }
    let zero = Expr::from(Scalar::new(own.default_value(), own));
    Expr::conditional(vec![(Expr::compare(Comparison::Equals, value.clone(), zero.clone()), zero)], value)
}

/// The elements of an array or tuple.
fn elements_of(list: &Scalar) -> Vec<Expr> {
    let data_type = list.data_type.value_type();
    let type_at = |index: usize| data_type.element().unwrap_or_else(|| &data_type.fields()[index]).clone();
    let elements = list.value.elements().iter().enumerate();
    elements.map(|(index, value)| Scalar::new(value.clone(), type_at(index)).into()).collect()
}

/// The common type of a `UInt64` and a signed integer is a `Variant`. Such a value is looked up as a plain number.
fn by_number(value: Expr) -> Result<Expr> {
    let is_narrow_integer =
        |held: &DataType| held.is_integer() && held.primitive().is_some_and(|kind| kind.bytes() <= 8);
    match value.data_type().alternatives() {
        held @ [_, ..] if held.iter().all(is_narrow_integer) => {
            value.cast(&DataType::Number(Primitive::Int128).nullable())
        }
        _ => Ok(value),
    }
}

/// How deeply arrays and tuples are nested.
fn depth(data_type: &DataType) -> usize {
    match data_type.value_type() {
        DataType::Tuple(tuple) => 1 + tuple.types.iter().map(depth).max().unwrap_or(0),
        other => other.element().map_or(0, |element| 1 + depth(element)),
    }
}

/// The type and mode for casting a member to the left side's type. A member that does not fit becomes NULL.
fn conversion(member: &DataType, left: &DataType) -> (DataType, CastMode) {
    let is_lossless = common_type([member.value_type(), left.value_type()])
        .is_ok_and(|common| common.plain() == left.value_type().plain());
    match (is_lossless, left.nullable()) {
        (false, nullable) if nullable.is_nullable() => (nullable, CastMode::AccurateOrNull),
        (_, nullable) => (if member.is_nullable() { nullable } else { left.value_type().clone() }, CastMode::Plain),
    }
}

/// A constant as a row of `types`, unless no value of those types equals it.
fn as_row(member: &Scalar, whole_type: &DataType, types: &[DataType]) -> Result<Option<Vec<Value>>> {
    let cells = match (whole_type.unwrapped().fields(), member.data_type.value_type().fields()) {
        ([], _) => vec![member.clone()],
        _ if member.value.is_null() => return Ok(None),
        (wanted, given) if wanted.len() == given.len() => {
            let elements = member.value.elements().iter().zip(given);
            elements.map(|(value, data_type)| Scalar::new(value.clone(), data_type.clone())).collect()
        }
        (wanted, _) if wanted.len() == 1 => vec![member.clone()],
        _ => {
            bail!(IncorrectElementOfSet, "{} cannot be compared with a value of type {whole_type}", member.to_literal())
        }
    };
    cells.into_iter().zip(types).map(|(cell, data_type)| as_value(cell, data_type)).collect()
}

/// A constant as a value of `data_type`, unless none equals it.
fn as_value(cell: Scalar, data_type: &DataType) -> Result<Option<Value>> {
    // An array cannot be cast to NULL, so a cast is checked by comparing its result with the original.
    if let Some(common) = data_type.element().and_then(|_| common_type([&cell.data_type, data_type]).ok()) {
        let convert = |value: Scalar, to: &DataType| Expr::from(value).cast(to)?.evaluate();
        let converted = convert(cell.clone(), data_type).ok();
        let wanted = convert(cell, &common)?.value;
        let is_same = |converted: &Scalar| convert(converted.clone(), &common).is_ok_and(|back| back.value == wanted);
        return Ok(converted.filter(is_same).map(|converted| converted.value));
    }
    if cell.value.is_null() {
        return Ok(data_type.nullable().is_nullable().then_some(Value::Null));
    }
    if data_type.is_nothing() {
        return Ok(None);
    }
    let (target, mode) = conversion(&cell.data_type, data_type);
    if cell.data_type == target || cell.data_type.is_integer() && target.is_integer() {
        return Ok(Some(cell.value));
    }
    let value = cast(&cell.to_column(1), &cell.data_type, &target, mode)?.value(0);
    let takes_only_some_strings = matches!(data_type.value_type(), DataType::Enum(_) | DataType::FixedString(_));
    if value.is_null() && cell.data_type.is_string() && !takes_only_some_strings {
        bail!(TypeMismatch, "{} in the list of IN is not a {}", cell.to_literal(), data_type.value_type());
    }
    Ok(Some(value).filter(|value| !value.is_null()))
}
