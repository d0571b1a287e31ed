//! Walking over expressions.

use super::{Expr, ExprKind, FrameBound, Matcher, Over, Transformer};

/// The one list of an expression's children, for both kinds of borrow.
macro_rules! children {
    ($expr:ident $(, $mut:tt)?) => {{
        let mut children = Vec::new();
        match &$($mut)? $expr.kind {
            ExprKind::Literal(_) | ExprKind::Identifier(_) | ExprKind::Parameter(_) | ExprKind::Subquery(_) => {}
            ExprKind::Lambda(lambda) => children.push(&$($mut)? lambda.body),
            ExprKind::Call(call) => {
                children.extend(&$($mut)? call.parameters);
                children.extend(&$($mut)? call.arguments);
                if let Some(Over::Window(window)) = &$($mut)? call.over {
                    children.extend(&$($mut)? window.partition_by);
                    for key in &$($mut)? window.order_by {
                        children.push(&$($mut)? key.expr);
                    }
                    if let Some(frame) = &$($mut)? window.frame {
                        for bound in [&$($mut)? frame.start, &$($mut)? frame.end] {
                            if let FrameBound::Preceding(offset) | FrameBound::Following(offset) = bound {
                                children.push(offset);
                            }
                        }
                    }
                }
            }
            ExprKind::Asterisk(asterisk) => {
                if let Matcher::List(columns) = &$($mut)? asterisk.matcher {
                    children.extend(columns);
                }
                for transformer in &$($mut)? asterisk.transformers {
                    match transformer {
                        Transformer::Apply { function, .. } => children.push(function),
                        Transformer::Replace { replacements, .. } => children.extend(replacements),
                        Transformer::Except { .. } | Transformer::ExceptPattern(_) => {}
                    }
                }
            }
        }
        children
    }};
}

impl Expr {
    /// The expressions directly inside this one, in the order written. A subquery has none: it is a scope of its own.
    pub fn children(&self) -> Vec<&Expr> {
        children!(self)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Expr> {
        children!(self, mut)
    }

    /// This expression and all inside it, each before its [`children`](Self::children).
    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
}
