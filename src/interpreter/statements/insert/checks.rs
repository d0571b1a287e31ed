//! What the rows of a table must meet: its constraints, and equal lengths within a Nested column.

use base::{Result, Span, bail, error};
use catalog::{Definition, Key, Stored, nested_name};
use column::{Chunk, Header};
use expr::{ColumnId, Evaluator};
use pipeline::{Pipe, Transform};
use syntax::ast::{self, Constraint};
use text::ToText;

use crate::execution::Execution;

pub fn checked(execution: &Execution, table: &Stored, rows: Pipe) -> Result<Pipe> {
    let definition = &table.definition;
    let header = rows.header().clone();
    let declared = definition.schema.constraints.iter().filter(|rule| !rule.assumed).cloned();
    let constraints = Vec::from_iter(declared.chain(sign_constraint(definition)));
    let first_sibling = |column: usize| {
        let nested = nested_name(&header[column]).filter(|_| definition.has_parts())?;
        Some((header[..column].iter().position(|other| nested_name(other) == Some(nested))?, column))
    };
    let siblings = Vec::from_iter((0..header.len()).filter_map(first_sibling));
    if constraints.is_empty() && siblings.is_empty() {
        return Ok(rows);
    }
    let conditions = Vec::from_iter(constraints.iter().map(|constraint| constraint.condition.clone()));
    let conditions = execution.compiler().bind_over(definition, &conditions)?;
    let conditions = Evaluator::new(&conditions, &ColumnId::positions(header.len()))?;
    let check = Check { table: table.key.clone(), header: header.clone(), constraints, conditions, siblings };
    Ok(rows.add_transform(header, |_| Box::new(check.clone())))
}

/// That the sign of a collapsing table is 1 or -1, if its setting asks.
fn sign_constraint(definition: &Definition) -> Option<Constraint> {
    let ("Collapsing" | "VersionedCollapsing", [sign, ..]) = definition.family() else { return None };
    let one = ast::Expr::literal(ast::Literal::Integer(1), Span::default());
    let size = ast::Expr::call("abs", vec![sign.clone()], Span::default());
    definition.is_set("add_implicit_sign_column_constraint_for_collapsing_engine").then(|| Constraint {
        name: ast::Name::new("_valid_sign_column"),
        condition: ast::Expr::call("equals", vec![size, one], Span::default()),
        assumed: false,
    })
}

/// Fails on a row that the table must not hold.
#[derive(Clone)]
struct Check {
    table: Key,
    header: Header,
    constraints: Vec<Constraint>,
    conditions: Evaluator,
    /// Pairs of arrays of one Nested column.
    siblings: Vec<(usize, usize)>,
}

impl Transform for Check {
    fn name(&self) -> String {
        "CheckConstraintsTransform".into()
    }

    fn transform(&mut self, chunk: Chunk) -> Result<Chunk> {
        for &(left, right) in &self.siblings {
            if chunk.columns[left].flat().as_lists().offsets != chunk.columns[right].flat().as_lists().offsets {
                let (left, right) = (&self.header[left].name, &self.header[right].name);
                bail!(SizesOfArraysDontMatch, "the Nested arrays `{left}` and `{right}` differ in length");
            }
        }
        for (outcome, Constraint { name, condition, .. }) in
            self.conditions.evaluate(&chunk)?.iter().zip(&self.constraints)
        {
            let Some(row) = outcome.truth().not().ones().next() else { continue };
            let is_named = |column: &usize| {
                condition
                    .descendants()
                    .filter_map(|part| part.as_name())
                    .any(|name| name.text == self.header[*column].name)
            };
            let show = |column: usize| {
                let value =
                    column::Scalar::new(chunk.columns[column].value(row), self.header[column].data_type.clone());
                format!("{} = {}", self.header[column].name, value.to_literal())
            };
            let values = Vec::from_iter((0..self.header.len()).filter(is_named).map(show)).join(", ");
            let name = &name.text;
            let table = &self.table;
            let condition = sources::hide_secrets(&condition.to_string()).into_owned();
            return Err(error!(
                ViolatedConstraint,
                "the constraint `{name}` of `{table}`, {condition}, fails for a row with {values}"
            ));
        }
        Ok(chunk)
    }
}
