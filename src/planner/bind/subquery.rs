//! Subqueries that give one value. One that names no column of an enclosing query is run at once.

use base::{Result, bail};
use column::{DataType, Scalar, Value};
use expr::Expr;
use syntax::ast;

use super::decorrelate::Correlated;
use super::deferred::Kind;
use super::{Binder, Bound};
use crate::plan::Step;

impl Binder<'_> {
    pub(super) fn scalar_subquery(&mut self, query: &ast::Query, whole: &ast::Expr) -> Result<Expr> {
        let mut bound = self.query(query)?;
        if bound.columns.len() > 1 {
            let names = Vec::from_iter(
                bound.columns.iter().map(|column| (column.name.clone(), column.expr.data_type().clone())),
            );
            let are_distinct =
                names.iter().enumerate().all(|(index, name)| names[..index].iter().all(|earlier| earlier.0 != name.0));
            let tuple = self.invoke("tuple", bound.values())?;
            bound.columns.truncate(1);
            bound.columns[0].expr = if are_distinct { tuple.cast(&DataType::named_tuple(names))? } else { tuple };
        }
        let value = bound.columns[0].expr.clone();
        let nullable = value.data_type().nullable();
        if let Some(subquery) = Correlated::find(&bound, Some(value.clone().cast(&nullable)?)) {
            return Ok(self.defer("subquery", nullable, Kind::Subquery(subquery), whole.span));
        }
        bound.plan.push(Step::first_rows(2));
        let rows = self.finish(Bound { totals: None, ..bound })?.collect(2, self.options)?;
        Ok(Expr::from(match rows.rows {
            0 if nullable.is_nullable() => Scalar::new(Value::Null, nullable),
            0 => bail!(IncorrectResultOfScalarSubquery, "a scalar subquery gave no row, and {nullable} cannot be NULL"),
            1 if matches!(value.data_type(), DataType::Tuple(_)) => {
                Scalar::new(rows.columns[0].value(0), value.data_type().clone())
            }
            1 => Scalar::new(rows.columns[0].value(0), nullable),
            _ => bail!(IncorrectResultOfScalarSubquery, "a scalar subquery gave more than one row"),
        }))
    }

    pub(super) fn exists(&mut self, query: &ast::Query, whole: &ast::Expr) -> Result<Expr> {
        let bound = self.query(query)?;
        self.has_rows(bound, whole)
    }

    pub(super) fn has_rows(&mut self, bound: Bound, whole: &ast::Expr) -> Result<Expr> {
        let mut bound = Bound { columns: Vec::new(), totals: None, ..bound };
        if let Some(subquery) = Correlated::find(&bound, None) {
            return Ok(self.defer("exists", DataType::UINT8, Kind::Subquery(subquery), whole.span));
        }
        bound.plan.push(Step::first_rows(1));
        Ok(Expr::truth(!self.finish(bound)?.collect(1, self.options)?.is_empty()))
    }
}
