//! Binding calls: of scalar functions, with or without a lambda, and of those that the planner itself provides.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use base::{Result, bail, error};
use column::{DataType, Scalar};
use expr::{About, Expr, Lambda};
use syntax::ast::{self, ExprKind};

use super::deferred::DeferredKind;
use super::identifier::is_bare_call;
use super::scope::LambdaScope;
use super::{Binder, NamedExpr};
use crate::row_order::depends_on_row_order;

impl Binder<'_> {
    pub(super) fn call(&mut self, call: &ast::Call, whole: &ast::Expr) -> Result<Expr> {
        let name = call.name.text.as_str();
        if let Some(over) = &call.over {
            return self.window_call(call, over, whole);
        }
        if let Some(function) = self.named_lambda(name) {
            let arguments = self.arguments(&call.arguments)?;
            return self.apply(&function, arguments).map_err(|error| error.without_span());
        }
        if self.registry.scalar(name).is_some() {
            let bound = self.scalar_call(call)?;
            // It needs a step of its own, which sees the rows in their order.
            if depends_on_row_order(&bound) && self.scope().lambdas.is_empty() {
                return Ok(self.defer(
                    &whole.column_name(),
                    bound.data_type().clone(),
                    DeferredKind::Value(bound),
                    whole.span,
                ));
            }
            return Ok(bound);
        }
        if self.registry.is_aggregate(name) {
            return self.aggregate_call(call, whole);
        }
        match (name.to_ascii_lowercase().as_str(), &call.arguments[..]) {
            (lower @ ("in" | "notin" | "globalin" | "globalnotin" | "nullin" | "notnullin"), [value, members]) => {
                let matches_nulls = self.settings.transform_null_in;
                let is_in = |binder: &mut Self| binder.membership(value, members, matches_nulls, whole);
                let is_in = if matches!(members.kind, ExprKind::Call(_) | ExprKind::Literal(_)) {
                    is_in(self)
                } else {
                    self.once(whole, is_in)
                }?;
                // `nullIn` is never NULL, but its list holds a NULL only under `transform_null_in`.
                let is_in =
                    if lower.contains("null") { self.invoke("ifNull", [is_in, Expr::truth(false)])? } else { is_in };
                Ok(if lower.contains("not") { is_in.negated() } else { is_in })
            }
            ("exists", [ast::Expr { kind: ExprKind::Subquery(query), .. }]) => {
                self.once(whole, |binder| binder.exists(query, whole))
            }
            ("arrayjoin" | "unnest", [written]) => {
                let Ok([array]) = <[Expr; 1]>::try_from(self.arguments(std::slice::from_ref(written))?) else {
                    bail!(NumberOfArgumentsDoesntMatch, "function {name} takes one array");
                };
                let element = element_type(&array)?;
                let kind = DeferredKind::Element(array, self.constant_columns_in(written));
                let element = self.defer(&whole.column_name(), element, kind, whole.span);
                self.scope_mut().elements.push(element.clone());
                Ok(element)
            }
            ("grouping", keys @ [_, ..]) => {
                let keys = self.before_aggregation(|binder| binder.expressions(keys))?;
                Ok(self.defer(&whole.column_name(), DataType::UINT64, DeferredKind::Grouping(keys), whole.span))
            }
            ("currentdatabase" | "current_database" | "current_schema" | "database" | "schema", []) => {
                Ok(Scalar::string(self.catalog.current_database()).into())
            }
            ("queryid" | "query_id" | "initialqueryid" | "initial_query_id" | "currentqueryid", []) => {
                Ok(Scalar::string(self.catalog.query_id()).into())
            }
            ("formatrow", arguments) => self.format_row("formatRow", arguments),
            ("formatrownonewline", arguments) => self.format_row("formatRowNoNewline", arguments),
            ("uptime", []) => Expr::from(Scalar::integer(self.catalog.uptime().into())).cast(&DataType::UINT32),
            ("hascolumnintable", [database, table, column]) => self.has_column_in_table([database, table, column]),
            ("in" | "notin" | "exists" | "arrayjoin" | "grouping" | "hascolumnintable", _) => {
                bail!(NumberOfArgumentsDoesntMatch, "function {name} cannot take these arguments")
            }
            (lower, _) if super::window::is_window_function(lower) => {
                bail!(BadArguments, "the window function {name} needs an OVER clause")
            }
            (_, [table, rest @ ..]) if self.catalog.is_lookup(name) => {
                let table = match (self.expression(table), table.as_dotted_name()) {
                    (Err(_), Some(name)) => Scalar::string(name).into(),
                    (bound, _) => bound?,
                };
                let arguments = [vec![table], self.arguments(rest)?].concat();
                self.catalog.lookup(name, arguments)
            }
            _ => {
                let special = crate::SPECIAL_FUNCTIONS.iter().chain(crate::WINDOW_FUNCTIONS);
                let unknown = self.registry.unknown_beside(name, special.flat_map(About::names));
                Err(super::habits::respelled(unknown, name, &call.arguments).at(call.name.span))
            }
        }
    }

    /// Binds a list of arguments, in which an asterisk or `untuple` stands for several.
    pub(super) fn arguments(&mut self, list: &[ast::Expr]) -> Result<Vec<Expr>> {
        let mut arguments = Vec::with_capacity(list.len());
        for argument in list {
            match self.several_columns(argument)? {
                Some(columns) => {
                    let names = Vec::from_iter(columns.iter().map(|column| &*column.name)).join(", ");
                    self.scope_mut().expansions.insert(argument.clone(), names);
                    arguments.extend(columns.into_iter().map(|column| column.expr));
                }
                None => arguments.push(self.expression(argument)?),
            }
        }
        Ok(arguments)
    }

    fn scalar_call(&mut self, call: &ast::Call) -> Result<Expr> {
        let name = &call.name.text;
        if !call.parameters.is_empty() {
            bail!(FunctionCannotHaveParameters, "function {name} takes no parameters");
        }
        if call.nulls.is_some() {
            bail!(SyntaxError, "function {name} takes neither RESPECT NULLS nor IGNORE NULLS");
        }
        self.settings.compatibility.expect_same_rules_for(name)?;
        if name == "tuple" && self.settings.enable_named_columns_in_function_tuple {
            return self.tuple_with_names(&call.arguments);
        }
        if let Some(branches) = self.branches(call) {
            return branches;
        }
        if let Some(lambda) = call.arguments.first().and_then(|first| self.as_lambda(first, call.arguments.len() - 1)) {
            let is_applied = Cell::new(false);
            let bound = self.call_with_lambda(call, &lambda, &is_applied);
            // If the function takes no lambda, a name is a column even if there is a function of that name.
            if bound.is_ok() || is_applied.get() || call.arguments[0].as_name().is_none() {
                return bound;
            }
        }
        let mut arguments = self.arguments(&call.arguments)?;
        arguments.extend(self.implied_tokenizer(name, &arguments)?);
        self.written_call(name, arguments)
    }

    /// A tuple whose elements are named as its arguments are, if those have plain names that all differ.
    fn tuple_with_names(&mut self, written: &[ast::Expr]) -> Result<Expr> {
        let mut elements = Vec::new();
        for item in written {
            match self.several_columns(item)? {
                Some(columns) => {
                    let names = Vec::from_iter(columns.iter().map(|column| &*column.name)).join(", ");
                    self.scope_mut().expansions.insert(item.clone(), names);
                    elements.extend(columns);
                }
                None => elements.push(NamedExpr { name: item.column_name(), expr: self.expression(item)? }),
            }
        }
        let is_plain = |name: &&str| {
            !name.starts_with(|first: char| first.is_ascii_digit())
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
                && !["null", "true", "false", "inf", "nan"].contains(&&*name.to_lowercase())
        };
        let names = HashSet::<_>::from_iter(elements.iter().map(|element| &*element.name).filter(is_plain));
        let tuple = self.invoke("tuple", elements.iter().map(|element| element.expr.clone()))?;
        if names.len() < elements.len() {
            return Ok(tuple);
        }
        tuple.cast(&DataType::named_tuple(
            elements.into_iter().map(|element| (element.name, element.expr.data_type().clone())),
        ))
    }

    /// Binds a call of a scalar function that is written in the query, unlike [`Binder::invoke`].
    pub(super) fn written_call(&self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        if !self.scope().keeps_calls {
            return self.invoke(name, arguments);
        }
        let bound = self.invoke(name, arguments.clone())?;
        // The call was simplified to one of its arguments, but must stay a different expression.
        if arguments.contains(&bound) { self.invoke("identity", [bound]) } else { Ok(bound) }
    }

    fn call_with_lambda(&mut self, call: &ast::Call, lambda: &ast::Lambda, is_applied: &Cell<bool>) -> Result<Expr> {
        let arguments = self.arguments(&call.arguments[1..])?;
        let depth = self.scope().lambdas.iter().map(|lambda| lambda.parameters.len()).sum();
        let registry = self.registry;
        let settings = self.settings.clone();
        let binder = RefCell::new(self);
        let bind_body = |parameters| {
            is_applied.set(true);
            binder.borrow_mut().apply(lambda, parameters)
        };
        registry.call_with_lambda(
            &call.name.text,
            Some(&Lambda::new(lambda.parameters.len(), depth, &bind_body)),
            arguments,
            &settings,
        )
    }

    /// A lambda as written, or by its name, or the name of a function that stands for a lambda which calls it.
    fn as_lambda(&self, argument: &ast::Expr, arity: usize) -> Option<ast::Lambda> {
        if let ExprKind::Lambda(lambda) = &argument.kind {
            return Some((**lambda).clone());
        }
        let name = argument.as_name().filter(|name| arity > 0 && !is_bare_call(&name.text))?;
        let is_value = self.scopes.iter().any(|scope| {
            let is_parameter =
                scope.lambdas.iter().flat_map(|lambda| &lambda.parameters).any(|parameter| parameter.name == name.text);
            is_parameter || !matches!(scope.tables.find(None, &name.text), Ok(None))
        });
        if is_value {
            return None;
        }
        self.named_lambda(&name.text).or_else(|| {
            self.registry.scalar(&name.text).filter(|_| self.definition_of(&name.text).is_none())?;
            let parameters = Vec::from_iter((0..arity).map(|index| ast::Name::new(format!("x{index}"))));
            let body =
                ast::Expr::call(&name.text, parameters.iter().cloned().map(ast::Expr::identifier).collect(), name.span);
            Some(ast::Lambda { parameters, body })
        })
    }

    /// A lambda that WITH or CREATE FUNCTION has named.
    fn named_lambda(&self, name: &str) -> Option<ast::Lambda> {
        /// One name may stand for another, and in a mistaken query they form a cycle.
        const MAX_RENAMINGS: usize = 100;
        let definitions =
            std::iter::successors(self.definition_of(name), |known| self.definition_of(&known.as_name()?.text));
        match definitions.take(MAX_RENAMINGS).last().as_deref() {
            Some(ast::Expr { kind: ExprKind::Lambda(lambda), .. }) => Some((**lambda).clone()),
            _ => self.registry.scalar(name).is_none().then(|| self.catalog.function(name))?,
        }
    }

    /// Binds a lambda's body, with its parameters standing for `values`.
    pub(super) fn apply(&mut self, lambda: &ast::Lambda, values: Vec<Expr>) -> Result<Expr> {
        if lambda.parameters.len() != values.len() {
            bail!(
                BadArguments,
                "a lambda of {} parameters is given {} arguments",
                lambda.parameters.len(),
                values.len()
            );
        }
        let parameters =
            lambda.parameters.iter().zip(values).map(|(name, expr)| NamedExpr { name: name.text.clone(), expr });
        let mut scope = LambdaScope { parameters: parameters.collect(), ..LambdaScope::default() };
        scope.aliases.collect(&lambda.body);
        self.scope_mut().lambdas.push(scope);
        let body = self.expression(&lambda.body);
        self.scope_mut().lambdas.pop();
        body
    }
}

/// The type of what ARRAY JOIN makes of a value.
pub(super) fn element_type(array: &Expr) -> Result<DataType> {
    let element = array.data_type().unwrapped().element().cloned();
    element
        .ok_or_else(|| error!(TypeMismatch, "only an array or a map has elements to join, not {}", array.data_type()))
}
