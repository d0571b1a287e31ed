//! SELECT, except for its FROM clause, and the set operations.

use base::{Result, error};

use super::Parser;
use crate::ast::{
    Expr, ExprKind, Fill, FromClause, GroupBy, GroupKeys, Interpolation, LimitBy, Literal, OrderBy, OrderKey, Query,
    Select, SetOperation, SetOperator, SetQuantifier, Subtotals, TableExpr, WithItem,
};
use crate::token::TokenKind;

impl Parser<'_> {
    /// Whether a query begins at `distance`, rather than an expression with a column called `from` or `with`.
    pub(super) fn is_query(&self, distance: usize) -> bool {
        let token = self.ahead(distance);
        token.is("SELECT")
            || self.is_reshaping_query(distance)
            || (token.is_any(&["WITH", "FROM"]) && !self.follows_operand(distance + 1))
    }

    /// Whether a query begins at `distance`, after any number of opening parentheses.
    pub(super) fn is_bracketed_query(&self, mut distance: usize) -> bool {
        while self.ahead(distance).is("(") {
            distance += 1;
        }
        self.is_query(distance)
    }

    pub(super) fn query(&mut self) -> Result<Query> {
        self.nested(|parser| {
            let first = parser.set_operand()?;
            parser.set_operations(first)
        })
    }

    fn set_operand(&mut self) -> Result<Query> {
        if self.at("(") { self.parenthesized(Self::query) } else { self.select(false).map(Query::from) }
    }

    pub(super) fn at_set_operator(&self) -> bool {
        self.peek().is_any(&["UNION", "EXCEPT", "INTERSECT"])
    }

    /// The rest of a query whose first operand is known.
    pub(super) fn set_operations(&mut self, first: Query) -> Result<Query> {
        let intersection = |parser: &mut Self, first: Query| {
            parser.set_chain(first, &[("INTERSECT", SetOperator::Intersect)], &|_, operand| Ok(operand))
        };
        let first = intersection(self, first)?;
        self.set_chain(first, &[("UNION", SetOperator::Union), ("EXCEPT", SetOperator::Except)], &intersection)
    }

    /// Operators of one precedence. `tighter` extends an operand by the operators that bind more tightly.
    fn set_chain(
        &mut self,
        mut left: Query,
        operators: &[(&str, SetOperator)],
        tighter: &dyn Fn(&mut Self, Query) -> Result<Query>,
    ) -> Result<Query> {
        // The last operator. A run of the same one makes a single node with many operands.
        let mut run = None;
        while let Some(operator) = self.choose(operators) {
            let span = self.previous().span;
            let quantifier = self.choose(&[("ALL", SetQuantifier::All), ("DISTINCT", SetQuantifier::Distinct)]);
            let right = self.nested(|parser| parser.set_operand().and_then(|operand| tighter(parser, operand)))?;
            match &mut left {
                Query::SetOperation(operation) if run == Some((operator, quantifier)) => operation.operands.push(right),
                _ => {
                    self.grow()?;
                    let operands = vec![left, right];
                    left = Query::SetOperation(Box::new(SetOperation { operator, quantifier, operands, span }));
                }
            }
            run = Some((operator, quantifier));
        }
        Ok(left)
    }

    /// An `implicit` SELECT has no keyword, as in `1 + 2`.
    pub(super) fn select(&mut self, implicit: bool) -> Result<Select> {
        let start = self.peek().span;
        let mut select = Select::default();
        if self.eat("WITH") {
            select.recursive = !self.follows_operand(1) && self.eat("RECURSIVE");
            select.with = self.with_items()?;
        }
        let only = |first| Some(FromClause { first, steps: Vec::new() });
        select.from = if self.is_reshaping_query(0) {
            only(self.reshaping_query()?)
        } else if !implicit && self.at("VALUES (") {
            only(TableExpr::new(self.rows_of_values()?, self.since(start)))
        } else {
            self.after("FROM", Self::tables)?
        };
        if implicit || self.eat("SELECT") {
            self.select_list(&mut select)?;
        } else if select.from.is_some() {
            select.columns.push(Expr::asterisk(start));
        } else {
            return Err(self.expected("`SELECT`"));
        }
        if select.from.is_none() {
            select.from = self.after("FROM", Self::tables)?;
        }
        select.prewhere = self.after("PREWHERE", Self::aliased)?;
        select.filter = self.after("WHERE", Self::aliased)?;
        self.grouping(&mut select)?;
        select.having = self.after("HAVING", Self::aliased)?;
        if self.eat("WINDOW") {
            select.windows = self.list(|parser| {
                let name = parser.name()?;
                parser.expect("AS")?;
                Ok((name, parser.window()?))
            })?;
        }
        select.qualify = self.after("QUALIFY", Self::aliased)?;
        select.order_by = self.after("ORDER", Self::order_by)?;
        self.limits(&mut select)?;
        select.settings = self.settings_clause()?;
        select.span = self.since(start);
        Ok(select)
    }

    pub(super) fn with_items(&mut self) -> Result<Vec<WithItem>> {
        let mut items = vec![self.with_item()?];
        while self.eat(",") && !self.at("SELECT") {
            items.push(self.with_item()?);
        }
        Ok(items)
    }

    fn with_item(&mut self) -> Result<WithItem> {
        if !self.at_named_query() {
            return self.aliased().map(WithItem::Expr);
        }
        let name = self.name()?;
        let columns = self.column_names()?;
        self.expect("AS")?;
        self.eat_any(&["MATERIALIZED", "NOT MATERIALIZED"]);
        let query =
            self.parenthesized(|parser| if parser.at("EXPLAIN") { parser.explain_as_query() } else { parser.query() })?;
        Ok(WithItem::Query { name, columns, query })
    }

    /// Whether `name AS (` or `name (a, b) AS (` comes next.
    fn at_named_query(&self) -> bool {
        let mut distance = 1;
        if self.ahead(1).is("(") {
            distance += 1;
            while self.ahead(distance).is_name() || self.ahead(distance).is(",") {
                distance += 1;
            }
            distance += 1;
        }
        let [first, second, third] = [1, 2, 3].map(|further| self.ahead(distance + further));
        let opens = first.is("(") || (first.is("MATERIALIZED") && second.is("(")) || (first.is("NOT") && third.is("("));
        self.peek().is_name() && self.ahead(distance).is("AS") && opens
    }

    /// From just after the keyword SELECT to the last column.
    fn select_list(&mut self, select: &mut Select) -> Result<()> {
        if self.eat("DISTINCT ON (") {
            let limit = Expr::literal(Literal::Integer(1), self.previous().span);
            select.limit_by = Some(LimitBy { limit, offset: None, keys: self.list(Self::aliased)? });
            self.expect(")")?;
        } else if self.peek().is_any(&["DISTINCT", "ALL"]) && !self.follows_operand(1) {
            select.distinct = self.advance().is("DISTINCT");
        }
        if self.at("TOP") && (self.ahead(1).kind == TokenKind::Number || self.ahead(1).is("(")) {
            let span = self.advance().span;
            let count = if self.at("(") { self.parenthesized(Self::unsigned)? } else { self.unsigned()? };
            select.limit = Some(Expr::literal(Literal::Integer(count.into()), self.since(span)));
            select.with_ties = self.eat("WITH TIES");
        }
        if self.at_from_clause() {
            return Err(self.expected("a column"));
        }
        loop {
            select.columns.push(self.loosely_aliased()?);
            if !self.eat(",") || self.at_from_clause() || self.at_end() || self.at(")") {
                return Ok(());
            }
        }
    }

    fn at_from_clause(&self) -> bool {
        self.at("FROM") && !self.follows_operand(1) && !self.ahead(1).is_any(&["[", "+", "-", "*"])
    }

    fn grouping(&mut self, select: &mut Select) -> Result<()> {
        select.group_by = self.after("GROUP", Self::group_by)?;
        loop {
            if self.eat("WITH TOTALS") {
                select.with_totals = true;
            } else if let Some(group_by @ GroupBy { subtotals: None, .. }) = &mut select.group_by
                && let Some(kind) = self.choose(&[("WITH ROLLUP", Subtotals::Rollup), ("WITH CUBE", Subtotals::Cube)])
            {
                group_by.subtotals = Some(kind);
            } else {
                return Ok(());
            }
        }
    }

    fn group_by(&mut self) -> Result<GroupBy> {
        self.expect("BY")?;
        let subtotals = self.choose(&[("ROLLUP (", Subtotals::Rollup), ("CUBE (", Subtotals::Cube)]);
        let keys = if subtotals.is_some() {
            GroupKeys::List(self.list_until(")", Self::aliased)?)
        } else if self.eat("GROUPING SETS") {
            GroupKeys::Sets(self.parenthesized(|parser| parser.list(Self::grouping_set))?)
        } else if self.eat_all() {
            GroupKeys::All
        } else {
            GroupKeys::List(self.list(Self::aliased)?)
        };
        Ok(GroupBy { keys, subtotals })
    }

    fn grouping_set(&mut self) -> Result<Vec<Expr>> {
        if self.eat("(") { self.list_until(")", Self::aliased) } else { Ok(vec![self.aliased()?]) }
    }

    /// Takes the ALL of `BY ALL`, unless it is a column that begins something longer.
    fn eat_all(&mut self) -> bool {
        (self.ahead(1).kind != TokenKind::Symbol || self.ahead(1).is_any(&[")", ";"])) && self.eat("ALL")
    }

    fn order_by(&mut self) -> Result<OrderBy> {
        self.expect("BY")?;
        let begins_with_all = self.at("ALL");
        let mut keys = self.list(Self::order_key)?;
        let mut all = false;
        if let [OrderKey { expr: Expr { kind: ExprKind::Identifier(parts), alias: None, .. }, .. }] =
            keys.as_mut_slice()
            && let [word] = parts.as_mut_slice()
            && begins_with_all
        {
            word.text.make_ascii_uppercase();
            all = true;
        }
        let interpolate = self.after("INTERPOLATE", |parser| {
            if parser.eat("(") { parser.list_until(")", Self::interpolation) } else { Ok(Vec::new()) }
        })?;
        Ok(OrderBy { all, keys, interpolate })
    }

    fn interpolation(&mut self) -> Result<Interpolation> {
        Ok(Interpolation { column: self.dotted_name()?, value: self.after("AS", Self::expr)? })
    }

    pub(super) fn descending(&mut self) -> bool {
        self.choose(&[("DESC", true), ("DESCENDING", true), ("ASC", false), ("ASCENDING", false)]).unwrap_or(false)
    }

    pub(super) fn order_key(&mut self) -> Result<OrderKey> {
        Ok(OrderKey {
            expr: self.aliased()?,
            descending: self.descending(),
            nulls_first: self.choose(&[("NULLS FIRST", true), ("NULLS LAST", false)]),
            collation: self.after("COLLATE", Self::string)?,
            fill: self.after("WITH FILL", Self::fill)?.map(Box::new),
        })
    }

    fn fill(&mut self) -> Result<Fill> {
        Ok(Fill {
            from: self.after("FROM", Self::aliased)?,
            to: self.after("TO", Self::aliased)?,
            step: self.after("STEP", Self::aliased)?,
            staleness: self.after("STALENESS", Self::aliased)?,
        })
    }

    /// LIMIT BY, LIMIT, OFFSET and FETCH.
    fn limits(&mut self, select: &mut Select) -> Result<()> {
        while select.limit.is_none() && self.eat("LIMIT") {
            let first = self.aliased()?;
            let (limit, offset) = match self.after(",", Self::aliased)? {
                Some(second) => (second, Some(first)),
                None => (first, self.after("OFFSET", Self::aliased)?),
            };
            if !self.eat("BY") {
                select.limit = Some(limit);
                select.offset = offset;
                select.with_ties = self.eat("WITH TIES");
            } else if select.limit_by.is_some() {
                return Err(
                    error!(SyntaxError, "a query can have only one LIMIT BY or DISTINCT ON").at(self.previous().span)
                );
            } else {
                let keys = if self.eat_all() { Vec::new() } else { self.list(Self::aliased)? };
                select.limit_by = Some(LimitBy { limit, offset, keys });
            }
        }
        if select.offset.is_none() {
            select.offset = self.after("OFFSET", Self::aliased)?;
        }
        if select.offset.is_some() {
            self.eat_any(&["ROW", "ROWS"]);
        }
        if select.limit.is_none() && self.eat_any(&["FETCH FIRST", "FETCH NEXT"]) {
            let one = Expr::literal(Literal::Integer(1), self.previous().span);
            select.limit = Some(if self.peek().is_any(&["ROW", "ROWS"]) { one } else { self.aliased()? });
            if !self.eat("ROW") {
                self.expect("ROWS")?;
            }
            let ending = self.choose(&[("WITH TIES", true), ("ONLY", false)]);
            select.with_ties = ending.ok_or_else(|| self.expected("ONLY or WITH TIES"))?;
        }
        Ok(())
    }
}
