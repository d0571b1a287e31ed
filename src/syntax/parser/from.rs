//! The FROM clause: tables and joins.

use base::{Result, error};

use super::Parser;
use crate::ast::{
    ArrayJoin, Expr, FromClause, FromStep, Join, JoinConstraint, JoinKind, JoinStrictness, Name, Query, Sample, Select,
    TableExpr, TableFunction, TableName, TableSource,
};
use crate::token::TokenKind;

const KINDS: &[(&str, JoinKind)] = &[
    ("INNER", JoinKind::Inner),
    ("LEFT", JoinKind::Left),
    ("RIGHT", JoinKind::Right),
    ("FULL", JoinKind::Full),
    ("CROSS", JoinKind::Cross),
    ("PASTE", JoinKind::Paste),
];

const STRICTNESSES: &[(&str, JoinStrictness)] = &[
    ("ALL", JoinStrictness::All),
    ("ANY", JoinStrictness::Any),
    ("SEMI", JoinStrictness::Semi),
    ("ANTI", JoinStrictness::Anti),
    ("ONLY", JoinStrictness::Anti),
    ("ASOF", JoinStrictness::Asof),
];

/// A PIVOT in brackets is the same tree as one after its table.
fn unwrapped(query: Query) -> TableSource {
    match query.first_select().from.as_ref().map(|from| &from.first.source) {
        Some(source @ TableSource::Reshaped(_)) if query == Select::all_of(source.clone(), query.span()).into() => {
            source.clone()
        }
        _ => TableSource::Subquery(query),
    }
}

impl Parser<'_> {
    pub(super) fn tables(&mut self) -> Result<FromClause> {
        let first = self.table_expr()?;
        let mut steps = Vec::new();
        while let Some(step) = self.step()? {
            // The plan has a level for each.
            self.grow()?;
            steps.push(step);
        }
        Ok(FromClause { first, steps })
    }

    fn step(&mut self) -> Result<Option<FromStep>> {
        if let Some(left) =
            self.choose(&[("ARRAY JOIN", false), ("INNER ARRAY JOIN", false), ("LEFT ARRAY JOIN", true)])
        {
            return Ok(Some(FromStep::ArrayJoin(ArrayJoin { left, arrays: self.list(Self::loosely_aliased)? })));
        }
        Ok(self.join()?.map(|join| FromStep::Join(Box::new(join))))
    }

    fn join(&mut self) -> Result<Option<Join>> {
        let first = self.position;
        let start = self.peek().span;
        if self.eat(",") {
            let table = self.table_expr()?;
            return Ok(Some(Join {
                kind: JoinKind::Comma,
                strictness: None,
                table,
                constraint: JoinConstraint::None,
                span: start,
            }));
        }
        self.eat_any(&["GLOBAL", "LOCAL"]);
        let natural = self.eat("NATURAL");
        // The strictness may stand on either side of the kind.
        let strictness = self.choose(STRICTNESSES);
        let kind = self.choose(KINDS);
        let strictness = strictness.or_else(|| self.choose(STRICTNESSES));
        if matches!(kind, Some(JoinKind::Left | JoinKind::Right | JoinKind::Full)) {
            self.eat("OUTER");
        }
        let strictness = strictness.or_else(|| self.choose(STRICTNESSES));
        if self.position == first && !self.at("JOIN") {
            return Ok(None);
        }
        self.expect("JOIN")?;
        let span = self.since(start);
        let is_one_sided = matches!(strictness, Some(JoinStrictness::Semi | JoinStrictness::Anti));
        let kind = kind.unwrap_or(if is_one_sided { JoinKind::Left } else { JoinKind::Inner });
        let is_unconditional = matches!(kind, JoinKind::Cross | JoinKind::Paste);
        if is_unconditional && (strictness.is_some() || natural) {
            return Err(error!(SyntaxError, "a CROSS or PASTE join takes no other keyword").at(span));
        }
        if is_one_sided && !matches!(kind, JoinKind::Left | JoinKind::Right) {
            return Err(error!(SyntaxError, "a SEMI or ANTI join must be LEFT or RIGHT").at(span));
        }
        let table = self.table_expr()?;
        let constraint = match (natural, is_unconditional) {
            (true, _) => JoinConstraint::Natural,
            (_, true) => JoinConstraint::None,
            _ => self.join_constraint()?,
        };
        Ok(Some(Join { kind, strictness, table, constraint, span }))
    }

    fn join_constraint(&mut self) -> Result<JoinConstraint> {
        if self.eat("ON") {
            self.aliased().map(JoinConstraint::On)
        } else if self.eat("USING (") {
            self.list_until(")", Self::aliased).map(JoinConstraint::Using)
        } else if self.eat("USING") {
            self.list(Self::aliased).map(JoinConstraint::Using)
        } else {
            Err(self.expected("ON or USING"))
        }
    }

    pub(super) fn table_expr(&mut self) -> Result<TableExpr> {
        let start = self.peek().span;
        let plain = TableExpr::new(self.table_source()?, self.since(start));
        let mut table = self.with_trimmings(plain)?;
        while self.at_reshaping_clause() {
            table = self.reshaping_clause(table).and_then(|reshaped| self.with_trimmings(reshaped))?;
        }
        Ok(table)
    }

    /// Adds the FINAL, alias and SAMPLE that follow a source.
    fn with_trimmings(&mut self, mut table: TableExpr) -> Result<TableExpr> {
        table.is_final = self.eat("FINAL");
        table.alias = if self.at_reshaping_clause() { None } else { self.alias()? };
        if table.alias.is_some() || matches!(table.source, TableSource::Subquery(_)) {
            table.columns = self.column_names()?;
        }
        table.is_final |= self.eat("FINAL");
        if let Some(size) = self.after("SAMPLE", Self::expr)? {
            table.sample = Some(Box::new(Sample { size, offset: self.after("OFFSET", Self::expr)? }));
        }
        Ok(table)
    }

    pub(super) fn table_source(&mut self) -> Result<TableSource> {
        if self.peek().kind == TokenKind::String {
            return self.string_name().map(TableSource::File);
        }
        if self.at("(") {
            return self.parenthesized(|parser| {
                if parser.eat("EXPLAIN") {
                    Ok(TableSource::Explain(Box::new(parser.explain()?)))
                } else if parser.eat_any(&["DESCRIBE", "DESC"]) {
                    Ok(TableSource::Describe(Box::new(parser.nested(Self::describe)?)))
                } else if parser.at("VALUES (") {
                    parser.rows_of_values()
                } else {
                    parser.query().map(unwrapped)
                }
            });
        }
        if !self.peek().is_name() && !self.at("{") {
            return Err(self.expected("a table"));
        }
        let name = self.table_name()?;
        if self.at("(") { self.table_function(name).map(TableSource::Function) } else { Ok(TableSource::Table(name)) }
    }

    /// `VALUES (1, 'a'), (2, 'b')`, as the table function `values`.
    pub(super) fn rows_of_values(&mut self) -> Result<TableSource> {
        let name = TableName { database: None, table: Name { text: "values".into(), span: self.advance().span } };
        let row = |parser: &mut Self| {
            let start = parser.peek().span;
            let values = parser.parenthesized(|parser| parser.list(Self::expr))?;
            Ok(Expr::call("tuple", values, parser.since(start)))
        };
        Ok(TableSource::Function(TableFunction { name, arguments: self.list(row)?, settings: Vec::new() }))
    }

    /// From the parenthesis after the name.
    pub(super) fn table_function(&mut self, name: TableName) -> Result<TableFunction> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        let mut settings = Vec::new();
        self.list_until(")", |parser| {
            if !(parser.at("SETTINGS") && parser.ahead(1).is_name()) {
                arguments.push(parser.argument()?);
            }
            settings.extend(parser.settings_clause()?);
            Ok(())
        })?;
        Ok(TableFunction { name, arguments, settings })
    }
}
