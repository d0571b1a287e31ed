//! `*` and COLUMNS, with their transformers.

use base::{Result, error};

use super::Parser;
use crate::ast::{Asterisk, Call, Expr, ExprKind, Matcher, Name, Transformer};
use crate::token::TokenKind;

impl Parser<'_> {
    /// From the `*` or COLUMNS that follows the qualifier.
    pub(super) fn asterisk(&mut self, qualifier: Vec<Name>) -> Result<Expr> {
        let start = qualifier.first().map_or(self.peek().span, |name| name.span);
        let matcher = if self.advance().is("*") { self.like_matcher()? } else { self.parenthesized(Self::matcher)? };
        let mut transformers = Vec::new();
        while let Some(transformer) = self.transformer()? {
            // Each one will wrap the columns in another call.
            self.grow()?;
            transformers.push(transformer);
        }
        Ok(Expr::new(ExprKind::Asterisk(Box::new(Asterisk { qualifier, matcher, transformers })), self.since(start)))
    }

    /// After `*`: all columns, or with `LIKE 'pattern'` those whose names are like it.
    fn like_matcher(&mut self) -> Result<Matcher> {
        let operators = [("LIKE", "(?s)^"), ("ILIKE", "(?si)^")];
        let Some(start) = (self.ahead(1).kind == TokenKind::String).then(|| self.choose(&operators)).flatten() else {
            return Ok(Matcher::All);
        };
        let like = self.string()?;
        let mut pattern = start.to_owned();
        let mut characters = like.chars();
        while let Some(character) = characters.next() {
            match character {
                '%' => pattern.push_str(".*"),
                '_' => pattern.push('.'),
                _ => {
                    let literal = if character == '\\' { characters.next().unwrap_or(character) } else { character };
                    pattern.extend(r"\.+*?()|[]{}^$".contains(literal).then_some('\\'));
                    pattern.push(literal);
                }
            }
        }
        Ok(Matcher::Pattern(pattern + "$"))
    }

    fn matcher(&mut self) -> Result<Matcher> {
        if self.peek().kind == TokenKind::String {
            return self.string().map(Matcher::Pattern);
        }
        self.list(|parser| {
            let start = parser.peek().span;
            let mut parts = vec![parser.name()?];
            while let Some(part) = parser.after(".", Self::name)? {
                parts.push(part);
            }
            Ok(Expr::new(ExprKind::Identifier(parts), parser.since(start)))
        })
        .map(Matcher::List)
    }

    fn transformer(&mut self) -> Result<Option<Transformer>> {
        let is_set_operation = || self.ahead(1).is_any(&["ALL", "DISTINCT"]) || self.is_bracketed_query(1);
        if self.at("EXCLUDE") {
            return Err(self.spelled_otherwise("EXCEPT"));
        }
        Ok(Some(if self.at("EXCEPT") && !is_set_operation() {
            self.advance();
            self.except()?
        } else if self.eat("APPLY") {
            self.apply()?
        } else if self.eat("REPLACE") {
            let strict = self.eat("STRICT");
            Transformer::Replace { replacements: self.one_or_list(Self::replacement)?, strict }
        } else {
            return Ok(None);
        }))
    }

    /// `item` or `(item, item)`.
    fn one_or_list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.at("(") { self.parenthesized(|parser| parser.list(item)) } else { Ok(vec![item(self)?]) }
    }

    fn except(&mut self) -> Result<Transformer> {
        let strict = self.eat("STRICT");
        if self.peek().kind == TokenKind::String {
            self.string().map(Transformer::ExceptPattern)
        } else if self.at("(") && self.ahead(1).kind == TokenKind::String {
            self.parenthesized(Self::string).map(Transformer::ExceptPattern)
        } else {
            Ok(Transformer::Except { names: self.one_or_list(Self::dotted_name)?, strict })
        }
    }

    fn replacement(&mut self) -> Result<Expr> {
        let expr = self.expr()?;
        self.expect("AS")?;
        Ok(Expr { alias: Some(self.name()?), ..expr })
    }

    fn apply(&mut self) -> Result<Transformer> {
        if self.at_lambda() || !self.eat("(") {
            return Ok(Transformer::Apply { function: self.applied_function()?, prefix: None });
        }
        let function = self.applied_function()?;
        let prefix = self.after(",", Self::string)?;
        self.expect(")")?;
        Ok(Transformer::Apply { function, prefix })
    }

    fn applied_function(&mut self) -> Result<Expr> {
        if self.at_lambda() || self.at("lambda (") {
            let function = self.expr()?;
            return match &function.kind {
                ExprKind::Lambda(lambda) if lambda.parameters.len() == 1 => Ok(function),
                ExprKind::Call(_) => {
                    Err(error!(SyntaxError, "`lambda` takes a tuple of names and a body").at(function.span))
                }
                _ => Err(error!(BadArguments, "the lambda of APPLY must take one argument").at(function.span)),
            };
        }
        let mut call = Call::new(self.name()?, Vec::new());
        if self.eat("(") {
            call.parameters = self.list_until(")", Self::aliased)?;
        }
        let span = self.since(call.name.span);
        Ok(call.into_expr(span))
    }
}
