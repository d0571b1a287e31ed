//! PIVOT and UNPIVOT.

use base::{Result, error};

use super::Parser;
use crate::ast::{Expr, ExprKind, Name, Pivot, Reshape, ReshapeKind, TableExpr, TableSource, Unpivot};
use crate::token::TokenKind;

impl Parser<'_> {
    /// Whether DuckDB's statement begins at `distance`, and not an expression with a column called `pivot`.
    pub(super) fn is_reshaping_query(&self, distance: usize) -> bool {
        let next = self.ahead(distance + 1);
        self.ahead(distance).is_any(&["PIVOT", "UNPIVOT"])
            && (next.kind == TokenKind::String || next.is_name() || next.is("("))
            && !self.follows_operand(distance + 1)
            && !next.is_any(&["NOT", "DIV", "MOD", "ILIKE", "REGEXP", "GLOBAL", "FOR"])
    }

    /// `PIVOT table ON keys [USING aggregates] [GROUP BY groups]`, or `UNPIVOT table ON columns [INTO NAME a VALUE b]`.
    pub(super) fn reshaping_query(&mut self) -> Result<TableExpr> {
        let keyword = self.advance();
        let table = self.nested(Self::table_expr)?;
        let kind = if keyword.is("PIVOT") {
            self.expect("ON")?;
            let (keys, values) = self.pivot_keys()?;
            let aggregates = self.after("USING", |parser| parser.list(Self::aliased))?.unwrap_or_default();
            ReshapeKind::Pivot(Pivot { keys, values, aggregates, groups: self.pivot_groups()? })
        } else {
            self.expect("ON")?;
            let columns = self.list(Self::aliased)?;
            let includes_nulls = self.eat("INCLUDE NULLS");
            let names = self.after("INTO NAME", |parser| {
                Ok((parser.name()?, parser.expect("VALUE").and_then(|()| parser.name())?))
            })?;
            let (name, value) = names.unwrap_or_else(|| (Name::new("name"), Name::new("value")));
            ReshapeKind::Unpivot(Unpivot { columns, name, value, includes_nulls })
        };
        Ok(TableExpr::new(TableSource::Reshaped(Box::new(Reshape { table, kind })), self.since(keyword.span)))
    }

    pub(super) fn at_reshaping_clause(&self) -> bool {
        ["PIVOT (", "UNPIVOT (", "UNPIVOT INCLUDE NULLS", "UNPIVOT EXCLUDE NULLS"].iter().any(|phrase| self.at(phrase))
    }

    /// The standard's `PIVOT (aggregates FOR key IN (values))` or `UNPIVOT (value FOR name IN (columns))`, after its table.
    pub(super) fn reshaping_clause(&mut self, table: TableExpr) -> Result<TableExpr> {
        let start = table.span;
        self.grow()?;
        let kind = if self.eat("PIVOT") {
            self.parenthesized(|parser| {
                let aggregates = parser.list(Self::loosely_aliased)?;
                parser.expect("FOR")?;
                let (keys, values) = parser.pivot_keys()?;
                Ok(ReshapeKind::Pivot(Pivot { keys, values, aggregates, groups: parser.pivot_groups()? }))
            })?
        } else {
            self.expect("UNPIVOT")?;
            let includes_nulls = self.choose(&[("INCLUDE NULLS", true), ("EXCLUDE NULLS", false)]).unwrap_or(false);
            self.parenthesized(|parser| {
                let value = parser.name()?;
                parser.expect("FOR")?;
                let name = parser.name()?;
                parser.expect("IN")?;
                let columns = parser.parenthesized(|parser| parser.list(Self::loosely_aliased))?;
                Ok(ReshapeKind::Unpivot(Unpivot { columns, name, value, includes_nulls }))
            })?
        };
        let source = TableSource::Reshaped(Box::new(Reshape { table, kind }));
        Ok(TableExpr::new(source, self.since(start)))
    }

    /// The keys, and the values that an IN lists.
    fn pivot_keys(&mut self) -> Result<(Vec<Expr>, Vec<Expr>)> {
        let keys = self.list(Self::expr)?;
        match (keys.iter().find_map(|key| key.arguments_of("in")), keys.len()) {
            (None, _) => Ok((keys, Vec::new())),
            (Some([key, list]), 1) if !matches!(list.kind, ExprKind::Subquery(_)) => {
                Ok((vec![key.clone()], list.arguments_of("tuple").unwrap_or(std::slice::from_ref(list)).to_vec()))
            }
            _ => {
                Err(error!(NotImplemented, "the IN of a PIVOT takes a list of the values of one key").at(keys[0].span))
            }
        }
    }

    fn pivot_groups(&mut self) -> Result<Vec<Expr>> {
        Ok(self.after("GROUP BY", |parser| parser.list(Self::aliased))?.unwrap_or_default())
    }
}
