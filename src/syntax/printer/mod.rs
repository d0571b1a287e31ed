//! Trees back to SQL, in ClickHouse's layout: on one line with `{}`, on many with `{:#}`.

mod alter;
mod create;
mod expr;
mod query;
mod statement;

use std::fmt::{self, Display};

use crate::ast::*;
use crate::quote::{quote_identifier, quote_string};

/// Writes each of its arguments in turn.
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{ $($piece.print($out);)+ }};
}
use put;

trait Print {
    fn print(&self, out: &mut Printer);
}

struct Printer {
    text: String,
    multiline: bool,
    indent: usize,
}

impl Printer {
    /// Starts a new line, or on one line writes `otherwise`.
    fn line_or(&mut self, otherwise: &str) {
        if self.multiline {
            self.text.push('\n');
            self.text.extend(std::iter::repeat_n("    ", self.indent));
        } else {
            self.text.push_str(otherwise);
        }
    }

    fn line(&mut self) {
        self.line_or(" ");
    }

    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        self.indent += 1;
        inside(self);
        self.indent -= 1;
    }

    /// Parentheses with their content indented on lines of its own.
    fn block(&mut self, inside: impl FnOnce(&mut Self)) {
        put!(self, "(");
        self.indented(|out| {
            out.line_or("");
            inside(out);
        });
        self.line_or("");
        put!(self, ")");
    }

    fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, separator: impl Print, item: impl Fn(T, &mut Self)) {
        for (index, next) in items.into_iter().enumerate() {
            if index > 0 {
                separator.print(self);
            }
            item(next, self);
        }
    }

    /// The list after a keyword: on the same line if it has one item, else one item a line.
    fn column<T: Print>(&mut self, items: &[T]) {
        match items {
            [only] => put!(self, " ", only),
            _ => self.indented(|out| out.separated(items, ",", |item, out| put!(out, Line, item))),
        }
    }

    /// A clause on a new line, if there is one.
    fn clause(&mut self, keyword: &str, body: Option<impl Print>) {
        put!(self, body.map(|body| (Line, keyword, (" ", body))));
    }
}

/// A line break, or a space.
struct Line;

/// Text to be written as a string literal.
struct Quoted<'a>(&'a str);

/// `piece`, or nothing.
fn when<T>(condition: bool, piece: T) -> Option<T> {
    condition.then_some(piece)
}

/// A list, unless it is empty.
fn non_empty<T>(items: &[T]) -> Option<&[T]> {
    when(!items.is_empty(), items)
}

/// `before` and `piece`, if there is a piece.
fn after<'a, T>(before: &'a str, piece: &'a Option<T>) -> Option<(&'a str, &'a T)> {
    piece.as_ref().map(|piece| (before, piece))
}

impl Print for Line {
    fn print(&self, out: &mut Printer) {
        out.line();
    }
}

impl Print for Quoted<'_> {
    fn print(&self, out: &mut Printer) {
        put!(out, quote_string(self.0));
    }
}

impl Print for str {
    fn print(&self, out: &mut Printer) {
        out.text.push_str(self);
    }
}

impl Print for u64 {
    fn print(&self, out: &mut Printer) {
        put!(out, self.to_string());
    }
}

impl<T: Print + ?Sized> Print for &T {
    fn print(&self, out: &mut Printer) {
        (**self).print(out);
    }
}

impl<T: Print> Print for Box<T> {
    fn print(&self, out: &mut Printer) {
        (**self).print(out);
    }
}

impl<T: Print> Print for Option<T> {
    fn print(&self, out: &mut Printer) {
        if let Some(piece) = self {
            piece.print(out);
        }
    }
}

/// A list has commas between its items.
impl<T: Print> Print for [T] {
    fn print(&self, out: &mut Printer) {
        out.separated(self, ", ", T::print);
    }
}

impl<A: Print, B: Print> Print for (A, B) {
    fn print(&self, out: &mut Printer) {
        put!(out, self.0, self.1);
    }
}

impl<A: Print, B: Print, C: Print> Print for (A, B, C) {
    fn print(&self, out: &mut Printer) {
        put!(out, self.0, self.1, self.2);
    }
}

impl Print for Name {
    fn print(&self, out: &mut Printer) {
        put!(out, quote_identifier(&self.text));
    }
}

impl Print for TableName {
    fn print(&self, out: &mut Printer) {
        put!(out, self.database.as_ref().map(|database| (database, ".")), self.table);
    }
}

impl Print for Setting {
    fn print(&self, out: &mut Printer) {
        put!(out, self.name, " = ", self.value, when(self.value.is_none(), "DEFAULT"));
    }
}

macro_rules! display {
    ($($tree:ty),+) => {$(
        impl Display for $tree {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut out = Printer { text: String::new(), multiline: formatter.alternate(), indent: 0 };
                self.print(&mut out);
                formatter.write_str(&out.text)
            }
        }
    )+};
}

display!(Command, Statement, CreateTable, CreateView, CreateDatabase, CreateFunction, AlterAction);
display!(ColumnDefinition, IndexDefinition, Method, Query, Select, OrderKey, TableName, TableSource, Setting, Literal);

/// An expression alone needs no parentheses around its alias.
impl Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = Printer { text: String::new(), multiline: formatter.alternate(), indent: 0 };
        expr::Item(self).print(&mut out);
        formatter.write_str(&out.text)
    }
}
