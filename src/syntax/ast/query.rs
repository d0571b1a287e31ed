//! SELECT and the set operations.

use base::Span;

use super::{Explain, Expr, Name, Setting, Statement, TableName, Window};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    Select(Box<Select>),
    SetOperation(Box<SetOperation>),
}

/// A run of one operator, applied from left to right. INTERSECT binds tighter than UNION and EXCEPT.
///
/// A WITH clause stays on the SELECT that it was written on, though that of the first operand is in scope for all.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SetOperation {
    pub operator: SetOperator,
    /// If there is none, a setting such as `union_default_mode` decides.
    pub quantifier: Option<SetQuantifier>,
    /// Two or more.
    pub operands: Vec<Query>,
    /// The span of the first operator.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetQuantifier {
    All,
    Distinct,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Select {
    pub with: Vec<WithItem>,
    /// WITH RECURSIVE.
    pub recursive: bool,
    pub distinct: bool,
    pub columns: Vec<Expr>,
    pub from: Option<FromClause>,
    pub prewhere: Option<Expr>,
    /// WHERE.
    pub filter: Option<Expr>,
    pub group_by: Option<GroupBy>,
    /// WITH TOTALS, which needs no GROUP BY.
    pub with_totals: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(Name, Window)>,
    pub qualify: Option<Expr>,
    pub order_by: Option<OrderBy>,
    /// Also `DISTINCT ON (keys)`, which is `LIMIT 1 BY keys`.
    pub limit_by: Option<LimitBy>,
    /// Also TOP and FETCH.
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
    pub with_ties: bool,
    pub settings: Vec<Setting>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum WithItem {
    /// `expression AS name`; the name is the expression's alias.
    Expr(Expr),
    /// `name (columns) AS (query)`.
    Query { name: Name, columns: Vec<Name>, query: Query },
}

/// The first table, and what is joined to it from left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FromClause {
    pub first: TableExpr,
    pub steps: Vec<FromStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FromStep {
    Join(Box<Join>),
    ArrayJoin(ArrayJoin),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableExpr {
    pub source: TableSource,
    pub alias: Option<Name>,
    /// The new column names of `AS t (a, b)`.
    pub columns: Vec<Name>,
    pub is_final: bool,
    pub sample: Option<Box<Sample>>,
    /// The span of the source alone.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TableSource {
    Table(TableName),
    /// `FROM 'a.csv'`.
    File(Name),
    Function(TableFunction),
    Subquery(Query),
    /// `FROM (EXPLAIN ..)`.
    Explain(Box<Explain>),
    /// `FROM (DESCRIBE ..)`: always a [`Statement::Describe`].
    Describe(Box<Statement>),
    Reshaped(Box<super::Reshape>),
}

/// A table function or a view with parameters. The query of `view(SELECT ..)` is a subquery argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableFunction {
    /// Only a view has a database.
    pub name: TableName,
    pub arguments: Vec<Expr>,
    /// `file(.., SETTINGS a = 1)`.
    pub settings: Vec<Setting>,
}

/// `SAMPLE 1/10 OFFSET 1/2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    pub size: Expr,
    pub offset: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    pub kind: JoinKind,
    pub strictness: Option<JoinStrictness>,
    pub table: TableExpr,
    pub constraint: JoinConstraint,
    /// The span of the keywords alone.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
    /// `FROM a, b`.
    Comma,
    /// Pairs rows by their position.
    Paste,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinStrictness {
    All,
    Any,
    Semi,
    Anti,
    Asof,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JoinConstraint {
    /// For cross, comma and paste joins.
    None,
    On(Expr),
    /// Identifiers as a rule, but `USING (a AS b)` is allowed.
    Using(Vec<Expr>),
    /// NATURAL JOIN: using all the names that both sides have.
    Natural,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayJoin {
    /// LEFT ARRAY JOIN keeps the rows whose arrays are empty.
    pub left: bool,
    pub arrays: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GroupBy {
    pub keys: GroupKeys,
    /// Either spelling: `ROLLUP(a, b)` or `a, b WITH ROLLUP`.
    pub subtotals: Option<Subtotals>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupKeys {
    All,
    List(Vec<Expr>),
    /// GROUPING SETS.
    Sets(Vec<Vec<Expr>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subtotals {
    Rollup,
    Cube,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderBy {
    /// ORDER BY ALL. The one key, the identifier `ALL`, then gives the direction.
    pub all: bool,
    pub keys: Vec<OrderKey>,
    /// An empty list interpolates every column.
    pub interpolate: Option<Vec<Interpolation>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderKey {
    pub expr: Expr,
    pub descending: bool,
    /// Whether NULLS FIRST or NULLS LAST was written. With neither they come last.
    pub nulls_first: Option<bool>,
    pub collation: Option<String>,
    pub fill: Option<Box<Fill>>,
}

/// WITH FILL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fill {
    pub from: Option<Expr>,
    pub to: Option<Expr>,
    pub step: Option<Expr>,
    pub staleness: Option<Expr>,
}

/// `column AS value`. With no value, the column repeats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Interpolation {
    pub column: Name,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LimitBy {
    pub limit: Expr,
    pub offset: Option<Expr>,
    /// Empty for BY ALL.
    pub keys: Vec<Expr>,
}

impl Query {
    /// The leftmost SELECT, which names the columns.
    pub fn first_select(&self) -> &Select {
        match self {
            Self::Select(select) => select,
            Self::SetOperation(operation) => operation.operands[0].first_select(),
        }
    }

    /// The rightmost SELECT, which holds a SETTINGS clause written at the end.
    pub fn last_select(&self) -> &Select {
        match self {
            Self::Select(select) => select,
            Self::SetOperation(operation) => operation.operands[operation.operands.len() - 1].last_select(),
        }
    }

    pub fn span(&self) -> Span {
        self.first_select().span.to(self.last_select().span)
    }
}

impl From<Select> for Query {
    fn from(select: Select) -> Self {
        Self::Select(Box::new(select))
    }
}

impl Select {
    /// `SELECT columns FROM source`.
    pub fn of(columns: Vec<Expr>, source: TableSource, span: Span) -> Self {
        let from = FromClause { first: TableExpr::new(source, span), steps: Vec::new() };
        Self { columns, from: Some(from), span, ..Self::default() }
    }

    /// `SELECT * FROM source`.
    pub fn all_of(source: TableSource, span: Span) -> Self {
        Self::of(vec![Expr::asterisk(span)], source, span)
    }
}

impl TableExpr {
    pub fn new(source: TableSource, span: Span) -> Self {
        Self { source, alias: None, columns: Vec::new(), is_final: false, sample: None, span }
    }
}
