//! Function calls.

use base::{Result, error};

use super::Parser;
use crate::ast::{Call, Expr, ExprKind, Lambda, Name, NullsAction};

impl Parser<'_> {
    /// A call, from the parenthesis after its name.
    pub(super) fn call(&mut self, name: Name) -> Result<Expr> {
        self.expect("(")?;
        if let Some(expr) = self.special_call(&name)? {
            return Ok(expr);
        }
        let start = name.span;
        let mut call = Call::new(name, Vec::new());
        self.arguments(&mut call)?;
        if self.eat("(") {
            call.parameters = std::mem::take(&mut call.arguments);
            self.arguments(&mut call)?;
        }
        self.nulls_action(&mut call);
        if self.eat("FILTER (") {
            self.expect("WHERE")?;
            call.name.text.push_str("If");
            call.arguments.retain(|argument| *argument != Expr::asterisk(start));
            call.arguments.push(self.aliased()?);
            self.expect(")")?;
        }
        self.nulls_action(&mut call);
        call.over = self.after("OVER", Self::over)?;
        let span = self.since(start);
        if call.name.text == "lambda" {
            let malformed = || error!(SyntaxError, "`lambda` takes a tuple of names and a body").at(span);
            return Ok(Expr::new(ExprKind::Lambda(Box::new(spelled_lambda(call).ok_or_else(malformed)?)), span));
        }
        Ok(call.into_expr(span))
    }

    /// One list of arguments, with its closing parenthesis.
    fn arguments(&mut self, call: &mut Call) -> Result<()> {
        if self.peek().is_any(&["DISTINCT", "ALL"]) && !self.follows_operand(1) && self.advance().is("DISTINCT") {
            call.name.text.push_str("Distinct");
        }
        let unbracketed = self.unbracketed_lambda()?;
        if unbracketed.is_some() && !self.at(")") {
            self.expect(",")?;
        }
        call.arguments.extend(unbracketed);
        call.arguments.extend(self.list_until(")", Self::argument)?);
        Ok(())
    }

    /// As a first argument, `x, y -> body` means `(x, y) -> body`.
    fn unbracketed_lambda(&mut self) -> Result<Option<Expr>> {
        let mut distance = 0;
        while self.ahead(distance).is_name() && self.ahead(distance + 1).is(",") {
            distance += 2;
        }
        if distance == 0 || !self.ahead(distance + 1).is("->") {
            return Ok(None);
        }
        let start = self.peek().span;
        let parameters = self.list(Self::name)?;
        self.expect("->")?;
        let lambda = Lambda { parameters, body: self.expr()? };
        self.grow()?;
        Ok(Some(Expr::new(ExprKind::Lambda(Box::new(lambda)), self.since(start))))
    }

    fn nulls_action(&mut self, call: &mut Call) {
        let actions = [("RESPECT NULLS", NullsAction::Respect), ("IGNORE NULLS", NullsAction::Ignore)];
        call.nulls = self.choose(&actions).or(call.nulls);
    }
}

/// Reads `lambda(tuple(x, y), body)`, which is how a lambda appears in the name of a column.
fn spelled_lambda(call: Call) -> Option<Lambda> {
    let [parameters, body] = call.arguments.try_into().ok()?;
    let parameters = parameters.arguments_of("tuple")?.iter().map(|name| name.as_name().cloned());
    Some(Lambda { parameters: parameters.collect::<Option<_>>()?, body })
}
