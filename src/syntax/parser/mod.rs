//! The grammar: recursive descent, with precedence climbing for operators.
//!
//! Each choice is made by looking ahead and is never taken back, so time is linear in the length of the text.
//! Few words are reserved: a word is a keyword only where the grammar asks for it.

mod alter;
mod asterisk;
mod backup;
mod call;
mod cast_literal;
mod create;
mod cursor;
mod data_type;
mod dictionary;
mod errors;
mod from;
mod habits;
mod insert;
mod operator;
mod primary;
mod query;
mod refresh;
mod reshape;
mod show;
mod special_form;
mod statement;
mod window;

use std::ops::Range;

use base::{Result, error};
pub use errors::KEYWORDS;
pub use insert::{ValuesRows, parse_values};

use crate::ast::{ColumnDefinition, Command, Expr, Query};
use crate::token::{Token, tokenize};

/// How deep a tree may be. A chain such as `a + b + c` is one level deeper for each operator.
pub const MAX_DEPTH: usize = 1000;

/// Parses one statement, which may end in `;`. Inline data must have been cut off by [`split`](crate::split).
pub fn parse_statement(text: &str) -> Result<Command> {
    parse_statement_with(text, &|_| None)
}

/// Like [`parse_statement`], with the values of query parameters. Each `{name:Identifier}` becomes one name,
/// whatever its value holds. Parameters of other types stay in the tree.
pub fn parse_statement_with(text: &str, parameters: &dyn Fn(&str) -> Option<String>) -> Result<Command> {
    let mut parser = Parser::new(text, 0..text.len())?;
    parser.parameters = parameters;
    parser.whole(Parser::command)
}

pub fn parse_query(text: &str) -> Result<Query> {
    Parser::new(text, 0..text.len())?.whole(Parser::query)
}

pub fn parse_expression(text: &str) -> Result<Expr> {
    Parser::new(text, 0..text.len())?.whole(Parser::aliased)
}

/// Parses a structure such as `a Int8, b String DEFAULT 'x'`.
pub fn parse_columns(text: &str) -> Result<Vec<ColumnDefinition>> {
    Parser::new(text, 0..text.len())?.whole(|parser| parser.list(Parser::column_definition))
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// The index of the next token.
    position: usize,
    parameters: &'a dyn Fn(&str) -> Option<String>,
    /// How many calls of [`Self::nested`] are under way.
    recursion: usize,
    /// The height of the tallest tree made so far in the innermost of those calls.
    height: usize,
    /// How many tokens' worth of tree has been copied. BETWEEN copies its left operand.
    copied: usize,
    /// The index of the last word that was taken for an alias with no AS, and so may be a misspelt keyword.
    bare_alias: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, range: Range<usize>) -> Result<Self> {
        let tokens = tokenize(text, range)?;
        Ok(Self {
            text,
            tokens,
            position: 0,
            parameters: &|_| None,
            recursion: 0,
            height: 0,
            copied: 0,
            bare_alias: None,
        })
    }

    /// Applies a rule that must use up the text.
    fn whole<T>(mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let tree = rule(&mut self)?;
        while self.eat(";") {}
        if self.at_end() { Ok(tree) } else { Err(self.expected("the end of the statement")) }
    }

    /// Applies a rule one level down the tree. Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Parentheses cost a call but no height, and the printer puts a pair around each level.
        if self.recursion > 2 * MAX_DEPTH {
            return Err(error!(TooDeepRecursion, "the statement is nested more than {MAX_DEPTH} levels deep")
                .at(self.peek().span));
        }
        let siblings = std::mem::take(&mut self.height);
        self.recursion += 1;
        let tree = rule(self)?;
        self.recursion -= 1;
        self.grow()?;
        self.height = self.height.max(siblings);
        Ok(tree)
    }

    /// Notes that the tree made so far is getting a new root.
    fn grow(&mut self) -> Result<()> {
        self.height += 1;
        if self.height > MAX_DEPTH {
            return Err(error!(TooDeepAst, "the statement is nested more than {MAX_DEPTH} levels deep")
                .at(self.previous().span));
        }
        Ok(())
    }
}
