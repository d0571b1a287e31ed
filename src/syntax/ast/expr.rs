//! Expressions.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use base::Span;

use super::{Name, OrderKey, Query, TypeName, dotted};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    /// Any expression may have an alias, however deep it lies.
    pub alias: Option<Name>,
    /// Without the alias.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Literal(Literal),
    /// `a` or `a.b.c`, never empty. Which parts name a database, table, column or subcolumn is not known here.
    Identifier(Vec<Name>),
    /// A function call, or an operator or special form under its function's name.
    Call(Box<Call>),
    Lambda(Box<Lambda>),
    Subquery(Box<Query>),
    Asterisk(Box<Asterisk>),
    Parameter(Box<Parameter>),
}

#[derive(Clone, Debug)]
pub enum Literal {
    Null,
    Bool(bool),
    /// From `i64::MIN` to `u64::MAX`; a number beyond those is a float.
    Integer(i128),
    Float(f64),
    String(Vec<u8>),
}

/// `name(parameters)(arguments) RESPECT NULLS OVER window`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// In the letter case that was written.
    pub name: Name,
    /// The first list of `quantile(0.5)(x)`.
    pub parameters: Vec<Expr>,
    /// `count(*)` keeps its asterisk.
    pub arguments: Vec<Expr>,
    pub nulls: Option<NullsAction>,
    pub over: Option<Over>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NullsAction {
    Respect,
    Ignore,
}

/// `(x, y) -> body`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lambda {
    pub parameters: Vec<Name>,
    pub body: Expr,
}

/// `{name:Type}`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Name,
    pub data_type: TypeName,
}

/// `*`, `t.*` or `COLUMNS(..)`, with what is to be done to the columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asterisk {
    /// The names before the last dot, if any.
    pub qualifier: Vec<Name>,
    pub matcher: Matcher,
    pub transformers: Vec<Transformer>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matcher {
    /// `*`.
    All,
    /// `COLUMNS('regexp')`.
    Pattern(String),
    /// `COLUMNS(a, t.b)`. Each is an identifier.
    List(Vec<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Transformer {
    /// `APPLY f` or `APPLY f(parameters)`, which is a call with no arguments yet, or `APPLY x -> ..`, a lambda.
    /// The prefix of `APPLY (f, 'prefix')` goes before the name of each column.
    Apply { function: Expr, prefix: Option<String> },
    /// `EXCEPT (a, b)`. With STRICT, each name must match a column.
    Except { names: Vec<Name>, strict: bool },
    /// `EXCEPT 'regexp'`.
    ExceptPattern(String),
    /// `REPLACE (a + 1 AS a)`. The alias of each expression names the column that it replaces.
    Replace { replacements: Vec<Expr>, strict: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Over {
    /// `OVER w`.
    Named(Name),
    /// `OVER (..)`.
    Window(Box<Window>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Window {
    /// The named window that this one adds to.
    pub parent: Option<Name>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderKey>,
    pub frame: Option<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub unit: FrameUnit,
    pub start: FrameBound,
    /// The current row, if only a start was written.
    pub end: FrameBound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameUnit {
    Rows,
    Range,
    Groups,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(Expr),
    CurrentRow,
    Following(Expr),
    UnboundedFollowing,
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind, alias: None, span }
    }

    pub fn literal(literal: Literal, span: Span) -> Self {
        Self::new(ExprKind::Literal(literal), span)
    }

    pub fn string(text: impl Into<Vec<u8>>, span: Span) -> Self {
        Self::literal(Literal::String(text.into()), span)
    }

    pub fn identifier(name: Name) -> Self {
        let span = name.span;
        Self::new(ExprKind::Identifier(vec![name]), span)
    }

    pub fn call(name: impl Into<String>, arguments: Vec<Expr>, span: Span) -> Self {
        Call::new(Name { text: name.into(), span }, arguments).into_expr(span)
    }

    pub fn subquery(query: Query, span: Span) -> Self {
        Self::new(ExprKind::Subquery(Box::new(query)), span)
    }

    /// A plain `*`.
    pub fn asterisk(span: Span) -> Self {
        let asterisk = Asterisk { qualifier: Vec::new(), matcher: Matcher::All, transformers: Vec::new() };
        Self::new(ExprKind::Asterisk(Box::new(asterisk)), span)
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        match &self.kind {
            ExprKind::Literal(literal) => Some(literal),
            _ => None,
        }
    }

    /// The name, if this is an identifier of one part.
    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Identifier(parts) if parts.len() == 1 => parts.first(),
            _ => None,
        }
    }

    /// The name, dots and all, if this is an identifier.
    pub fn as_dotted_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Identifier(parts) => Some(dotted(parts)),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The arguments, if this is a call of `function`.
    pub fn arguments_of(&self, function: &str) -> Option<&[Expr]> {
        self.as_call().filter(|call| call.name.text == function).map(|call| call.arguments.as_slice())
    }
}

impl Call {
    pub fn new(name: Name, arguments: Vec<Expr>) -> Self {
        Self { name, parameters: Vec::new(), arguments, nulls: None, over: None }
    }

    pub fn into_expr(self, span: Span) -> Expr {
        Expr::new(ExprKind::Call(Box::new(self)), span)
    }
}

impl FrameUnit {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Rows => "ROWS",
            Self::Range => "RANGE",
            Self::Groups => "GROUPS",
        }
    }
}

impl FrameBound {
    pub fn offset(&self) -> Option<&Expr> {
        match self {
            Self::Preceding(offset) | Self::Following(offset) => Some(offset),
            _ => None,
        }
    }

    /// The words that follow the offset, if there is one.
    pub fn keywords(&self) -> &'static str {
        match self {
            Self::UnboundedPreceding => "UNBOUNDED PRECEDING",
            Self::Preceding(_) => "PRECEDING",
            Self::CurrentRow => "CURRENT ROW",
            Self::Following(_) => "FOLLOWING",
            Self::UnboundedFollowing => "UNBOUNDED FOLLOWING",
        }
    }
}

/// Floats compare by their bits, so `nan` is the same literal as `nan`, and `0.` is not `-0.`.
impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(left), Self::Bool(right)) => left == right,
            (Self::Integer(left), Self::Integer(right)) => left == right,
            (Self::Float(left), Self::Float(right)) => left.to_bits() == right.to_bits(),
            (Self::String(left), Self::String(right)) => left == right,
            _ => false,
        }
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        discriminant(self).hash(state);
        match self {
            Self::Null => {}
            Self::Bool(value) => value.hash(state),
            Self::Integer(value) => value.hash(state),
            Self::Float(value) => value.to_bits().hash(state),
            Self::String(value) => value.hash(state),
        }
    }
}
