//! Function calls.

use base::Result;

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
        if let Some(parameters) = lambda_parameters(&call)
            && let Some(body) = call.arguments.pop()
        {
            return Ok(Expr::new(ExprKind::Lambda(Box::new(Lambda { parameters, body })), span));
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

/// The `x, y` of `lambda(tuple(x, y), body)`, which is how a lambda appears in the name of a column.
fn lambda_parameters(call: &Call) -> Option<Vec<Name>> {
    let ("lambda", [parameters, _]) = (call.name.text.as_str(), call.arguments.as_slice()) else { return None };
    parameters.arguments_of("tuple")?.iter().map(|name| name.as_name().cloned()).collect()
}
