//! Putting the bodies of user functions in the place of their calls, so that a table outlasts DROP FUNCTION, and its
//! keys never change their meaning.

use base::{Result, bail};
use planner::Catalog as _;
use syntax::ast::{self, ExprKind};

use super::Definition;
use crate::execution::Execution;

/// Functions that call each other could otherwise grow without end.
const MOST_NODES: usize = 10_000;

impl Execution<'_> {
    pub fn inline_functions(&self, definition: &mut Definition) -> Result<()> {
        if self.snapshot(false)?.manifest().functions.is_empty() {
            return Ok(());
        }
        let (mut pending, mut added) = (definition.expressions_mut(), 0);
        while let Some(expression) = pending.pop() {
            let Some(body) = self.body_of(expression) else {
                pending.extend(expression.children_mut());
                continue;
            };
            added += body.descendants().count();
            if added > MOST_NODES {
                bail!(TooBigAst, "the functions that this definition calls are too large to be stored with it");
            }
            *expression = body;
            pending.push(expression);
        }
        Ok(())
    }

    fn body_of(&self, expression: &ast::Expr) -> Option<ast::Expr> {
        let call = expression.as_call().filter(|call| functions::registry().scalar(&call.name.text).is_none())?;
        let ast::Lambda { parameters, mut body } = self.function(&call.name.text)?;
        let arguments = Vec::from_iter(parameters.iter().zip(&call.arguments));
        (parameters.len() == call.arguments.len()).then(|| {
            substitute(&mut body, &arguments, expression.span);
            ast::Expr { alias: expression.alias.clone(), ..body }
        })
    }
}

/// Every part of the body takes the place of the call, since its own is in another statement.
fn substitute(body: &mut ast::Expr, arguments: &[(&ast::Name, &ast::Expr)], span: base::Span) {
    body.span = span;
    match &mut body.kind {
        ExprKind::Identifier(parts) if let Some((_, value)) = arguments.iter().find(|pair| *pair.0 == parts[0]) => {
            let element = |tuple, name: &ast::Name| {
                ast::Expr::call("tupleElement", vec![tuple, ast::Expr::string(&*name.text, span)], span)
            };
            *body = parts[1..].iter().fold((*value).clone(), element);
        }
        ExprKind::Lambda(lambda) => {
            // Its own parameters hide the function's, and take other names where an argument would be mistaken for one.
            let is_taken = |name: &ast::Name| {
                arguments.iter().flat_map(|pair| pair.1.descendants()).any(|part| part.as_name() == Some(name))
            };
            let old = lambda.parameters.clone();
            for name in &mut lambda.parameters {
                while is_taken(name) {
                    name.text.push('_');
                }
            }
            let renamed = Vec::from_iter(lambda.parameters.iter().cloned().map(ast::Expr::identifier));
            let inner = Vec::from_iter(old.iter().zip(&renamed).chain(arguments.iter().copied()));
            substitute(&mut lambda.body, &inner, span);
        }
        _ => body.children_mut().into_iter().for_each(|child| substitute(child, arguments, span)),
    }
}
