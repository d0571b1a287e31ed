//! Adding, changing, renaming and dropping columns.

use base::{Error, Result, error};
use catalog::{Definition, converted_in_range, nested_name};
use column::DataType;
use expr::Expr;
use expr::cast::keeps_order;
use syntax::ast::{self, ColumnDefinition, ColumnProperty, DefaultKind, ExprKind, Name, Position};

use super::{Alteration, ColumnState, unknown_column};

/// How a column takes part in the keys, from the least to the most binding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    None,
    /// The sign or version of its engine.
    Control,
    /// Rows are sorted by the column itself.
    Sorting,
    /// It decides the partition, or is read by an expression that rows are sorted by.
    Computing,
}

fn forbidden(name: &Name, what: &str) -> Error {
    error!(AlterOfColumnIsForbidden, "the column `{}` is part of a key, and cannot be {what}", name.text).at(name.span)
}

impl Alteration<'_> {
    /// The column of this name, or else the arrays of the Nested column.
    pub(super) fn columns_named(&self, name: &str) -> Vec<usize> {
        let fields = &self.definition.fields;
        let nested = || (0..fields.len()).filter(|&column| nested_name(&fields[column]) == Some(name)).collect();
        self.definition.position(name).map_or_else(nested, |column| vec![column])
    }

    /// `None` for a column that is missing and may be.
    pub(super) fn find(&self, name: &Name, if_exists: bool) -> Result<Option<usize>> {
        match self.definition.position(&name.text) {
            None if !if_exists => Err(unknown_column(&self.definition.fields, name)),
            found => Ok(found),
        }
    }

    pub(super) fn role(&self, column: usize) -> Result<Role> {
        let old = self.old;
        let id = self.columns[column].id;
        let stored = old.definition.stored().into_iter().position(|column| old.entry.column_ids[column] == id);
        let Some(position) = stored.filter(|_| old.definition.has_parts()) else { return Ok(Role::None) };
        let schema = self.execution.compiler().schema(old)?;
        let reads = |key: &Expr| key.columns().iter().any(|id| id.index() == position);
        let sorting = schema.sorting_expressions().into_iter().filter(reads);
        let sorting = sorting.map(|key| if key.as_column().is_some() { Role::Sorting } else { Role::Computing });
        let partition = schema.partition_expressions().iter().any(reads).then_some(Role::Computing);
        let (family, arguments) = old.definition.family();
        let is_named = |argument: &ast::Expr| {
            argument.as_dotted_name().is_some_and(|name| name == self.definition.fields[column].name)
        };
        let control =
            (!["Summing", "Coalescing"].contains(&family) && arguments.iter().any(is_named)).then_some(Role::Control);
        Ok(sorting.chain(partition).chain(control).max().unwrap_or(Role::None))
    }

    pub(super) fn new_state(&mut self) -> ColumnState {
        self.last_column_id += 1;
        ColumnState { id: self.last_column_id, value: None, has_own_values: true }
    }

    fn insert(&mut self, position: usize, column: ColumnDefinition, state: ColumnState) -> Result<()> {
        self.definition.fields.insert(position, Definition::field(&column)?);
        self.definition.schema.columns.insert(position, column);
        self.columns.insert(position, state);
        Ok(())
    }

    fn remove(&mut self, position: usize) -> (ColumnDefinition, ColumnState) {
        self.definition.fields.remove(position);
        (self.definition.schema.columns.remove(position), self.columns.remove(position))
    }

    fn place(&self, position: &Position) -> Result<usize> {
        let Position::After(name) = position else { return Ok(0) };
        self.columns_named(&name.text)
            .last()
            .map(|last| last + 1)
            .ok_or_else(|| unknown_column(&self.definition.fields, name))
    }

    pub(super) fn add_column(
        &mut self,
        written: &ColumnDefinition,
        if_not_exists: bool,
        position: Option<&Position>,
    ) -> Result<()> {
        if if_not_exists && !self.columns_named(&written.name.text).is_empty() {
            return Ok(());
        }
        let start = position.map_or(Ok(self.columns.len()), |position| self.place(position))?;
        let declared =
            self.execution.compiler().declare_columns(std::slice::from_ref(written), &self.definition.fields)?;
        for (column, position) in declared.into_iter().zip(start..) {
            let state = self.new_state();
            self.insert(position, column, state)?;
        }
        Ok(())
    }

    pub(super) fn drop_column(&mut self, name: &Name, if_exists: bool) -> Result<()> {
        let columns = self.columns_named(&name.text);
        if columns.is_empty() {
            return self.find(name, if_exists).map(drop);
        }
        for column in columns.into_iter().rev() {
            if self.role(column)? != Role::None {
                return Err(forbidden(name, "dropped"));
            }
            self.remove(column);
        }
        Ok(())
    }

    pub(super) fn modify_column(
        &mut self,
        written: &ColumnDefinition,
        if_exists: bool,
        position: Option<&Position>,
    ) -> Result<()> {
        let Some(column) = self.find(&written.name, if_exists)? else { return Ok(()) };
        let old = self.definition.schema.columns[column].clone();
        let written = written.clone();
        // A type that stays must not become Nullable by the setting.
        let keeps_type = written.data_type.is_none() && self.execution.settings.data_type_default_nullable;
        let is_nullable = self.definition.fields[column].data_type.is_nullable();
        let sets_ttl = written.ttl.is_some();
        let changed = ColumnDefinition {
            nullable: written.nullable.or((keeps_type && !is_nullable).then_some(false)),
            data_type: written.data_type.or(old.data_type),
            default: written.default.or(old.default),
            comment: written.comment.or(old.comment).filter(|comment| !comment.is_empty()),
            codecs: if written.codecs.is_empty() { old.codecs } else { written.codecs },
            ttl: written.ttl.or(old.ttl),
            ..written
        };
        let [changed] = &self.execution.compiler().declare_columns(&[changed], &[])?[..] else {
            return Err(error!(NotImplemented, "a column cannot become a Nested one").at(old.name.span));
        };
        self.replace(column, changed.clone())?;
        if let Some(position) = position.filter(|position| **position != Position::After(changed.name.clone())) {
            let (definition, state) = self.remove(column);
            self.insert(self.place(position)?, definition, state)?;
        }
        if sets_ttl { self.apply_new_ttl() } else { Ok(()) }
    }

    fn replace(&mut self, column: usize, changed: ColumnDefinition) -> Result<()> {
        let name = changed.name.clone();
        let role = self.role(column)?;
        let stored = self.definition.stored().iter().position(|&stored| stored == column);
        let from = self.definition.fields[column].data_type.clone();
        let to = Definition::field(&changed)?.data_type;
        let value =
            stored.filter(|_| from != to).map(|position| Ok(self.values()?.swap_remove(position))).transpose()?;
        let had_own_values = matches!(self.definition.default_kind(column), None | Some(DefaultKind::Default));
        let (_, state) = self.remove(column);
        self.insert(column, changed, state)?;
        if stored.is_some() != self.definition.stored().contains(&column) {
            if had_own_values && self.execution.transaction.has_rows(self.old)? {
                let error =
                    error!(AlterOfColumnIsForbidden, "as an ALIAS or EPHEMERAL, `{}` would lose its values", name.text);
                return Err(error.at(name.span).with_hint("if they are to go, DROP the column and ADD it again"));
            }
            self.columns[column] = self.new_state();
            return if role == Role::None { Ok(()) } else { Err(forbidden(&name, "left unstored")) };
        }
        let Some(value) = value else { return Ok(()) };
        // The version that ends a sorting key without being written there may grow, which leaves rows in their order.
        let is_named = |expression: &ast::Expr| {
            expression.descendants().any(|part| part.as_dotted_name().as_ref() == Some(&name.text))
        };
        let is_version = role == Role::Sorting && !self.definition.sorting_key().iter().any(|key| is_named(&key.expr));
        let only_widens = from.is_integer() && to.is_integer() && !to.is_nullable() && keeps_order(&from, &to);
        let index_mode = self.definition.setting("alter_column_secondary_index_mode").map(planner::setting_text);
        if matches!(index_mode.as_deref(), Some("throw" | "compatibility"))
            && let Some(index) = self.definition.schema.indexes.iter().find(|index| is_named(&index.key))
        {
            let error = error!(AlterOfColumnIsForbidden, "the index `{}` reads this column", index.name.text);
            return Err(error
                .at(name.span)
                .with_hint("the table's `alter_column_secondary_index_mode` forbids rebuilding it"));
        }
        if !(keeps_keys(role, &from, &to) || is_version && only_widens) {
            return Err(forbidden(&name, &format!("turned from {from} into {to}")));
        }
        self.changes_keys |= role != Role::None;
        if self.columns[column].value.is_none() {
            return Ok(());
        }
        let mut converted = converted_in_range(value.clone(), &to, &name.text).map_err(|error| error.at(name.span))?;
        if from.is_nullable() && !to.is_nullable() && self.definition.default_kind(column).is_some() {
            converted = Expr::conditional(vec![(value.is_null(), self.default_of(column)?)], converted)?.cast(&to)?;
        }
        self.columns[column].value = Some(converted);
        self.affected.push(Expr::truth(true));
        Ok(())
    }

    pub(super) fn remove_property(&mut self, name: &Name, if_exists: bool, property: ColumnProperty) -> Result<()> {
        let Some(position) = self.find(name, if_exists)? else { return Ok(()) };
        let mut column = self.definition.schema.columns[position].clone();
        let mut take_default = |kind| column.default.take_if(|default| default.kind == kind).is_some();
        let was_there = match property {
            ColumnProperty::Default => take_default(DefaultKind::Default),
            ColumnProperty::Materialized => take_default(DefaultKind::Materialized),
            ColumnProperty::Alias => take_default(DefaultKind::Alias),
            ColumnProperty::Ephemeral => take_default(DefaultKind::Ephemeral),
            ColumnProperty::Comment => column.comment.take().is_some(),
            ColumnProperty::Codec => !std::mem::take(&mut column.codecs).is_empty(),
            ColumnProperty::Ttl => column.ttl.take().is_some(),
            ColumnProperty::Settings => !std::mem::take(&mut column.settings).is_empty(),
        };
        if !was_there {
            let property = format!("{property:?}").to_uppercase();
            return Err(error!(BadArguments, "the column `{}` has no {property}", name.text).at(name.span));
        }
        self.replace(position, column)
    }

    pub(super) fn rename_column(&mut self, from: &Name, to: &Name, if_exists: bool) -> Result<()> {
        let Some(column) = self.find(from, if_exists)? else { return Ok(()) };
        if self.definition.position(&to.text).is_some() {
            return Err(error!(DuplicateColumn, "there is already a column `{}`", to.text).at(to.span));
        } else if self.role(column)? != Role::None {
            return Err(forbidden(from, "renamed"));
        }
        let field = &mut self.definition.fields[column];
        let old = field.clone();
        field.name.clone_from(&to.text);
        if nested_name(&old) != nested_name(field) || old.name.contains('.') != to.text.contains('.') {
            return Err(error!(BadArguments, "a column cannot be moved into or out of a Nested column").at(to.span));
        }
        self.definition.schema.columns[column].name = to.clone();
        self.definition.expressions_mut().into_iter().for_each(|expr| rename(expr, &from.text, to));
        Ok(())
    }
}

/// Whether a column that changes its type leaves every row in its partition and its place.
fn keeps_keys(role: Role, from: &DataType, to: &DataType) -> bool {
    let is_same = match (from.unwrapped(), to.unwrapped()) {
        (DataType::Enum(old), DataType::Enum(new)) => {
            old.primitive == new.primitive && old.members.iter().all(|member| new.members.contains(member))
        }
        _ => from.plain() == to.plain(),
    };
    let is_plain_number = |data_type: &DataType| matches!(data_type.unwrapped(), DataType::Number(_));
    let is_time = |data_type: &DataType| data_type.zone().is_some();
    let has_same_bits = from.primitive().is_some()
        && from.primitive() == to.primitive()
        && from.scale() == to.scale()
        && (is_plain_number(from) || is_plain_number(to) && !from.is_decimal() || is_time(from) && is_time(to))
        && !matches!(to.unwrapped(), DataType::Bool | DataType::BFloat16);
    role == Role::None || is_same || role < Role::Computing && has_same_bits
}

fn rename(expr: &mut ast::Expr, from: &str, to: &Name) {
    match &mut expr.kind {
        ExprKind::Lambda(lambda) if lambda.parameters.iter().any(|parameter| parameter.text == from) => {}
        ExprKind::Identifier(parts) => {
            if let Some(count) = (1..=parts.len()).find(|&count| ast::dotted(&parts[..count]) == from) {
                parts.splice(..count, [to.clone()]);
            }
        }
        _ => expr.children_mut().into_iter().for_each(|child| rename(child, from, to)),
    }
}
