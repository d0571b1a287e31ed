//! The ARRAY JOIN clause.

use std::collections::{BTreeSet, HashSet};

use base::{Result, bail};
use column::DataType;
use expr::Expr;
use syntax::ast::{self, ExprKind, dotted};

use super::call::element_type;
use super::deferred::Clause;
use super::scope::Scope;
use super::tables::BoundFrom;
use super::{Binder, NamedExpr};
use crate::plan::{Slot, Step};

impl Binder<'_> {
    pub(super) fn array_join(&mut self, mut from: BoundFrom, array_join: &ast::ArrayJoin) -> Result<BoundFrom> {
        let mut arrays = Vec::new();
        let mut nested_names = Vec::new();
        for item in &array_join.arrays {
            // Within the item, its own alias names the column, even if the query defines that alias elsewhere too.
            let outer_aliases = self.aliases().being_bound.len();
            self.aliases().being_bound.extend(item.alias.iter().map(|alias| alias.text.clone()));
            let bound = self.over_tables(&from.tables, |binder| binder.arrays(item));
            self.aliases().being_bound.truncate(outer_aliases);
            let bound = bound.map_err(|error| error.at(item.span))?;
            let prefix = item.column_name() + ".";
            let is_nested =
                item.as_dotted_name().is_some() && bound.iter().all(|(array, _)| array.name.starts_with(&prefix));
            nested_names.extend(is_nested.then(|| item.column_name()));
            arrays.extend(bound);
        }
        self.provide(
            &mut from.plan,
            arrays.iter_mut().map(|(array, _)| &mut array.expr),
            Clause::before_windows("ARRAY JOIN"),
        )?;
        if arrays.is_empty() {
            bail!(NumberOfArgumentsDoesntMatch, "ARRAY JOIN names no array");
        }
        if self.settings.enable_unaligned_array_join && arrays.len() > 1 {
            let lengths = arrays.iter().map(|(array, _)| self.invoke("length", [array.expr.clone()]));
            let longest = self.invoke("greatest", lengths.collect::<Result<Vec<_>>>()?)?;
            for (array, _) in &mut arrays {
                array.expr = self.invoke("arrayResize", [array.expr.clone(), longest.clone()])?;
            }
        }
        let mut joined = Vec::new();
        for (NamedExpr { name, expr }, replaced) in arrays {
            let element = Slot::new(&*name, element_type(&expr)?);
            match replaced {
                Some(index) => from.tables.columns_mut()[index].expr = element.expr(),
                None => from.tables.add_element(NamedExpr { name, expr: element.expr() }),
            }
            joined.push((element, expr));
        }
        for name in nested_names {
            let expr = self.whole_element(&name, joined.iter().map(|(element, _)| element))?;
            from.tables.add_element(NamedExpr { name, expr });
        }
        from.plan.push(Step::ArrayJoin { arrays: joined, keeps_empty: array_join.left });
        Ok(from)
    }

    /// What the name of a Nested column means once it is joined: the tuple of those `elements` that are its parts.
    fn whole_element<'s>(&self, name: &str, elements: impl Iterator<Item = &'s Slot>) -> Result<Expr> {
        let parts =
            Vec::from_iter(elements.filter_map(|slot| Some((slot.name.strip_prefix(name)?.strip_prefix('.')?, slot))));
        let whole = DataType::named_tuple(parts.iter().map(|(part, slot)| (part.to_string(), slot.data_type.clone())));
        self.invoke("tuple", parts.iter().map(|(_, slot)| slot.expr()))?.cast(&whole)
    }

    /// The arrays of one item of ARRAY JOIN, under the names of their elements. Each comes with the position of the
    /// column that its element replaces, if any. The name of a Nested column stands for all of its arrays.
    fn arrays(&mut self, item: &ast::Expr) -> Result<Vec<(NamedExpr, Option<usize>)>> {
        let column = self.aliased_column(item);
        let item = column.as_ref().unwrap_or(item);
        let tables = &self.scope().tables;
        let alias = item.alias.as_ref().map(|alias| alias.text.clone());
        let mut replaced = None;
        if let ExprKind::Identifier(parts) = &item.kind {
            replaced =
                tables.resolve(parts)?.filter(|&(_, used)| used == parts.len() && alias.is_none()).map(|found| found.0);
            let prefixes = [format!("{}.", dotted(parts)), format!("{}.", dotted(&parts[1..]))];
            let nested = tables.columns().iter().enumerate().filter_map(|(index, column)| {
                let part = prefixes
                    .iter()
                    .find_map(|prefix| column.name.strip_prefix(prefix))
                    .filter(|_| column.expr.data_type().element().is_some())?;
                let name = alias.as_ref().map_or_else(|| column.name.clone(), |alias| format!("{alias}.{part}"));
                Some((NamedExpr { name, expr: column.expr.clone() }, alias.is_none().then_some(index)))
            });
            let nested = Vec::from_iter(nested);
            if !nested.is_empty() && tables.resolve(parts)?.is_none() {
                return Ok(nested);
            }
        }
        if let Some(columns) = self.several_columns(item)? {
            let tables = &self.scope().tables;
            return columns
                .into_iter()
                .map(|column| tables.find(None, &column.name).map(|own| (column, own)))
                .collect();
        }
        Ok(vec![(NamedExpr { expr: self.unaliased(item)?, name: item.column_name() }, replaced)])
    }

    /// The positions of the constant columns that an expression names, itself or through aliases.
    pub(super) fn constant_columns_in(&self, written: &ast::Expr) -> BTreeSet<usize> {
        let Scope { tables, aliases, .. } = self.scope();
        let mut pending = vec![written];
        let mut followed = HashSet::new();
        let mut found = BTreeSet::new();
        while let Some(expr) = pending.pop() {
            let ExprKind::Identifier(parts) = &expr.kind else {
                pending.extend(expr.children());
                continue;
            };
            match expr.as_name().and_then(|name| aliases.definitions.get_key_value(&name.text)) {
                Some((name, definition)) if !aliases.being_bound.contains(name) && followed.insert(name) => {
                    pending.push(definition)
                }
                _ => found.extend(tables.resolve(parts).ok().flatten().map(|(index, _)| index)),
            }
        }
        found.retain(|&index| tables.columns()[index].expr.as_constant().is_some());
        found
    }

    /// The name that an item stands for, if it is an alias of a name, as `tag` is in `SELECT tags AS tag`.
    fn aliased_column(&self, item: &ast::Expr) -> Option<ast::Expr> {
        let mut followed = Vec::new();
        let mut name = item.clone();
        // Within its own definition, an alias is the column of its name.
        while let Some(alias) = name.as_name().filter(|alias| !followed.contains(&alias.text))
            && let Some(definition) = self.scope().aliases.available(&alias.text)
            && matches!(definition.kind, ExprKind::Identifier(_))
        {
            followed.push(alias.text.clone());
            name.kind = definition.kind.clone();
        }
        (item.alias.is_none() && !followed.is_empty()).then_some(name)
    }
}
