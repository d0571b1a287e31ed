//! From a syntax tree to a pipeline, in three stages.
//!
//! 1. `bind` resolves names and types, and makes a plan that does just what the query says.
//! 2. `optimize` rewrites the plan by named rules, none of which changes its rows.
//! 3. `build` turns each step of the plan into processors.

mod bind;
mod build;
mod catalog;
mod comparisons;
mod count_before_limit;
mod manual;
mod optimize;
mod plan;
mod projection;
mod query_plan;
mod row_order;

use base::{Result, Settings};
use bind::Binder;
pub use bind::{apply_settings, setting_text};
pub use catalog::{AliasColumns, Catalog, Relation, TextIndex};
use column::{Field, Scalar};
use expr::{Expr, Registry};
pub use manual::{SPECIAL_FUNCTIONS, WINDOW_FUNCTIONS};
use pipeline::QueryContext;
pub use plan::Detail;
pub use projection::project;
pub use query_plan::{QueryPlan, TotalsRow};
use syntax::ast;

/// Plans the queries and expressions of one statement.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub catalog: &'a dyn Catalog,
    pub registry: &'static Registry,
    pub settings: &'a Settings,
    /// What scalar subqueries run under. They run while the query is planned, so that their values are constants.
    pub context: &'a QueryContext,
}

impl Planner<'_> {
    pub fn plan(&self, query: &ast::Query) -> Result<QueryPlan> {
        Binder::new(self).plan(query)
    }

    /// Plans the query whose rows are the statement's result, the only one that the settings `limit` and `offset` apply
    /// to.
    pub fn plan_result(&self, query: &ast::Query) -> Result<QueryPlan> {
        Binder::for_result(self).plan(query)
    }

    /// Binds expressions over a table's columns, which become the ids of their positions. An expression may also
    /// name one of `aliases`, which stand for expressions of their own.
    pub fn expressions(
        &self,
        expressions: &[ast::Expr],
        columns: &[Field],
        aliases: &AliasColumns,
    ) -> Result<Vec<Expr>> {
        Binder::new(self).table_expressions(expressions, columns, aliases)
    }

    /// Computes an expression that names no column.
    pub fn constant(&self, expression: &ast::Expr) -> Result<Scalar> {
        self.expressions(std::slice::from_ref(expression), &[], &AliasColumns::default())?[0].evaluate()
    }

    /// The arguments of a table function, among which a bare word such as `CSV` is a string.
    pub fn table_function_arguments(&self, function: &ast::TableFunction) -> Result<Vec<Scalar>> {
        Binder::new(self).table_function_arguments(function)
    }
}
