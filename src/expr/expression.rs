//! The tree of a typed expression.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::{self, Debug, Display};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use base::Span;
use column::time::Zone;
use column::{DataType, Scalar, Value};
use text::ToText;

use crate::{Kernel, Set};

/// Names a column. A plan gives each of its columns an id of its own; a table uses the column's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ColumnId(pub u32);

impl ColumnId {
    /// The id of a lambda's parameter, given how many parameters of this and enclosing lambdas come before it.
    /// Two lambdas that are written alike are therefore equal.
    pub fn lambda_parameter(index: usize) -> Self {
        Self(u32::MAX - index as u32)
    }

    pub fn is_lambda_parameter(self) -> bool {
        self.0 > u32::MAX / 2
    }

    /// The ids of the first `count` positions.
    pub fn positions(count: usize) -> Vec<Self> {
        (0..count as u32).map(Self).collect()
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An immutable expression, cheap to clone, hash and compare. Equal expressions give equal values.
///
/// Aliases make it a graph rather than a tree, so every walk visits a shared node only once.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: Kind,
    data_type: DataType,
    span: Span,
    hash: u64,
    height: usize,
    can_fail: bool,
    is_volatile: bool,
}

#[derive(Clone)]
pub enum Kind {
    Column(ColumnId),
    Constant(Scalar),
    Call { name: &'static str, operation: Operation, arguments: Vec<Expr> },
}

/// What a call does. Everything but a kernel needs the evaluator's help.
#[derive(Clone)]
pub enum Operation {
    Kernel(Arc<Kernel>),
    /// Three-valued, over any number of arguments. One that can fail sees only the rows that are still undecided.
    And,
    Or,
    /// A condition and its value, any number of times, and then the value for the remaining rows.
    Conditional,
    /// Whether the arguments, as a row, are in the set.
    In(Arc<Set>),
    /// A lambda's body, and then an array for each of these parameters.
    Map(Vec<ColumnId>),
    /// A lambda's body, the first value of its first parameter, and an array for each further parameter.
    Fold(Vec<ColumnId>),
}

impl Operation {
    /// The columns that the first argument has beside those of the row.
    pub fn lambda_parameters(&self) -> &[ColumnId] {
        if let Self::Map(parameters) | Self::Fold(parameters) = self { parameters } else { &[] }
    }
}

impl Expr {
    pub fn column(id: ColumnId, data_type: DataType) -> Self {
        Self::new(Kind::Column(id), data_type, Span::default())
    }

    pub fn constant(scalar: Scalar) -> Self {
        let data_type = scalar.data_type.clone();
        Self::new(Kind::Constant(scalar), data_type, Span::default())
    }

    /// A call whose arguments already have the types that `operation` needs. It is folded if it is constant.
    pub fn call(name: &'static str, operation: Operation, arguments: Vec<Expr>, data_type: DataType) -> Self {
        Self::new(Kind::Call { name, operation, arguments }, data_type, Span::default()).folded()
    }

    fn new(kind: Kind, data_type: DataType, span: Span) -> Self {
        let mut hasher = DefaultHasher::new();
        let mut height = 0;
        let mut can_fail = false;
        let mut is_volatile = false;
        match &kind {
            Kind::Column(id) => id.hash(&mut hasher),
            Kind::Constant(scalar) => scalar.hash(&mut hasher),
            Kind::Call { name, operation, arguments } => {
                (name, arguments).hash(&mut hasher);
                match operation {
                    Operation::Kernel(kernel) => {
                        can_fail = kernel.can_fail;
                        is_volatile = kernel.is_volatile;
                    }
                    Operation::Map(_) | Operation::Fold(_) => can_fail = true,
                    _ => {}
                }
                for argument in arguments {
                    height = height.max(argument.0.height + 1);
                    can_fail |= argument.0.can_fail;
                    is_volatile |= argument.0.is_volatile;
                }
            }
        }
        Self(Arc::new(Node { kind, data_type, span, hash: hasher.finish(), height, can_fail, is_volatile }))
    }

    /// Sets the span that a call's errors point to, unless it has one.
    pub fn at(self, span: Span) -> Self {
        match self.kind() {
            Kind::Call { .. } if self.span().end == 0 => Self::new(self.kind().clone(), self.data_type().clone(), span),
            _ => self,
        }
    }

    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn data_type(&self) -> &DataType {
        &self.0.data_type
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// How many calls deep it is nested.
    pub fn height(&self) -> usize {
        self.0.height
    }

    /// Whether some row could raise an error. Such an expression must not be moved to where it sees more rows.
    pub fn can_fail(&self) -> bool {
        self.0.can_fail
    }

    /// Whether its value depends on more than the row, as that of `rand()` does. It must not be moved or copied.
    pub fn is_volatile(&self) -> bool {
        self.0.is_volatile
    }

    pub fn as_column(&self) -> Option<ColumnId> {
        if let Kind::Column(id) = self.kind() { Some(*id) } else { None }
    }

    pub fn as_constant(&self) -> Option<&Scalar> {
        if let Kind::Constant(scalar) = self.kind() { Some(scalar) } else { None }
    }

    pub fn constant_value(&self) -> Option<&Value> {
        self.as_constant().map(|scalar| &scalar.value)
    }

    /// The name of the function that is called; empty for a column or constant.
    pub fn name(&self) -> &'static str {
        if let Kind::Call { name, .. } = self.kind() { name } else { "" }
    }

    pub fn operation(&self) -> Option<&Operation> {
        if let Kind::Call { operation, .. } = self.kind() { Some(operation) } else { None }
    }

    pub fn arguments(&self) -> &[Expr] {
        if let Kind::Call { arguments, .. } = self.kind() { arguments } else { &[] }
    }

    /// The right side of a call of IN.
    pub fn set(&self) -> Option<&Arc<Set>> {
        if let Some(Operation::In(set)) = self.operation() { Some(set) } else { None }
    }

    /// The time zone in which a kernel computes.
    fn zone(&self) -> Zone {
        if let Some(Operation::Kernel(kernel)) = self.operation() { kernel.zone } else { Zone::SESSION }
    }

    /// Calls `visit` on each distinct node, parents first.
    pub fn walk(&self, mut visit: impl FnMut(&Expr)) {
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            if seen.insert(Arc::as_ptr(&expr.0)) {
                visit(expr);
                pending.extend(expr.arguments().iter().rev());
            }
        }
    }

    /// The columns that it reads, without the parameters of its own lambdas.
    pub fn columns(&self) -> BTreeSet<ColumnId> {
        let mut columns = BTreeSet::new();
        let mut seen = HashSet::new();
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            if !seen.insert(Arc::as_ptr(&expr.0)) {
                continue;
            }
            columns.extend(expr.as_column());
            match (expr.operation().map_or(&[][..], Operation::lambda_parameters), expr.arguments()) {
                (parameters @ [_, ..], [body, rest @ ..]) => {
                    columns.extend(body.columns().into_iter().filter(|id| !parameters.contains(id)));
                    pending.extend(rest);
                }
                (_, arguments) => pending.extend(arguments),
            }
        }
        columns
    }

    /// The sets that it looks values up in.
    pub fn sets(&self) -> Vec<Arc<Set>> {
        let mut sets = Vec::new();
        self.walk(|expr| sets.extend(expr.set().cloned()));
        sets
    }

    /// Puts what `replacement` gives, which must be of the same type, in place of the outermost nodes that it accepts.
    pub fn replace(&self, replacement: &mut dyn FnMut(&Expr) -> Option<Expr>) -> Expr {
        self.replace_shared(replacement, &mut HashMap::new())
    }

    fn replace_shared(
        &self,
        replacement: &mut dyn FnMut(&Expr) -> Option<Expr>,
        done: &mut HashMap<*const Node, Expr>,
    ) -> Expr {
        if let Some(known) = done.get(&Arc::as_ptr(&self.0)) {
            return known.clone();
        }
        let result = replacement(self).unwrap_or_else(|| {
            self.with_arguments(
                self.arguments().iter().map(|argument| argument.replace_shared(replacement, done)).collect(),
            )
        });
        done.insert(Arc::as_ptr(&self.0), result.clone());
        result
    }

    /// The same call on other arguments of the same types.
    pub fn with_arguments(&self, arguments: Vec<Expr>) -> Expr {
        let is_changed = self.arguments().iter().zip(&arguments).any(|(old, new)| !Arc::ptr_eq(&old.0, &new.0));
        match self.kind() {
            Kind::Call { name, operation, .. } if is_changed => {
                let kind = Kind::Call { name, operation: operation.clone(), arguments };
                Self::new(kind, self.data_type().clone(), self.span()).folded()
            }
            _ => self.clone(),
        }
    }

    /// The expression as text, with columns named by `name_of`. What is nested very deeply is left out.
    pub fn describe(&self, name_of: &dyn Fn(ColumnId) -> String) -> String {
        let mut text = String::new();
        self.write(name_of, &mut text);
        text
    }

    fn write(&self, name_of: &dyn Fn(ColumnId) -> String, out: &mut String) {
        const MAX_TEXT_BYTES: usize = 2000;
        match self.kind() {
            _ if out.len() > MAX_TEXT_BYTES => out.push('…'),
            Kind::Column(id) if id.is_lambda_parameter() => *out += &format!("x{}", u32::MAX - id.0),
            Kind::Column(id) => *out += &name_of(*id),
            Kind::Constant(scalar) => *out += &scalar.to_literal(),
            Kind::Call { name, operation, arguments } => {
                *out += &format!("{name}(");
                for (index, argument) in arguments.iter().enumerate() {
                    out.push_str(if index > 0 { ", " } else { "" });
                    argument.write(name_of, out);
                }
                match operation {
                    Operation::In(set) => *out += &format!(", {set}"),
                    _ if *name == "CAST" => *out += &format!(" AS {}", self.data_type()),
                    _ => {}
                }
                out.push(')');
            }
        }
    }
}

impl From<Scalar> for Expr {
    fn from(scalar: Scalar) -> Self {
        Self::constant(scalar)
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        fn same(left: &Expr, right: &Expr, known: &mut HashSet<(*const Node, *const Node)>) -> bool {
            if Arc::ptr_eq(&left.0, &right.0) {
                return true;
            }
            if left.0.hash != right.0.hash || left.data_type() != right.data_type() {
                return false;
            }
            match (left.kind(), right.kind()) {
                (Kind::Column(left), Kind::Column(right)) => left == right,
                (Kind::Constant(left), Kind::Constant(right)) => left == right,
                _ if left.name() != right.name() || left.arguments().len() != right.arguments().len() => false,
                _ if left.set() != right.set() || left.zone() != right.zone() => false,
                // Shared nodes could otherwise be compared exponentially often.
                _ if left.height() > 4 && !known.insert((Arc::as_ptr(&left.0), Arc::as_ptr(&right.0))) => true,
                _ => left.arguments().iter().zip(right.arguments()).all(|(left, right)| same(left, right, known)),
            }
        }
        same(self, other, &mut HashSet::new())
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.describe(&|id| format!("#{}", id.0)))
    }
}

impl Debug for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}
