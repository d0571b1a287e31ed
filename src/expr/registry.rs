//! Looking functions up by name.

use std::sync::Arc;

use base::{Error, Result, Settings, error};
use hashbrown::HashMap;

use crate::{About, AggregateFunction, Call, Expr, Function, Lambda};

/// The library of functions, in families. It is handed to whoever binds calls.
#[derive(Clone)]
pub struct Registry {
    scalars: Arc<Names<Function>>,
    aggregates: Arc<Names<AggregateFunction>>,
    pub(crate) overload: Overload,
}

/// Is asked before any scalar function, and binds the calls with an argument of a type that has its own code.
pub type Overload = fn(&Call) -> Result<Option<Expr>>;

impl Registry {
    pub fn new(
        scalars: &[&'static [Function]],
        aggregates: &[&'static [AggregateFunction]],
        overload: Overload,
    ) -> Self {
        Self {
            scalars: Arc::new(Names::new(scalars, |function| &function.about)),
            aggregates: Arc::new(Names::new(aggregates, |function| &function.about)),
            overload,
        }
    }

    pub fn scalars(&self) -> &[&'static Function] {
        &self.scalars.all
    }

    pub fn aggregates(&self) -> &[&'static AggregateFunction] {
        &self.aggregates.all
    }

    pub fn scalar(&self, name: &str) -> Option<&'static Function> {
        self.scalars.find(name)
    }

    /// An aggregate function by its own name, without combinators.
    pub fn aggregate(&self, name: &str) -> Option<&'static AggregateFunction> {
        self.aggregates.find(name)
    }

    /// Binds a call of a scalar function.
    pub fn call(&self, name: &str, arguments: Vec<Expr>, settings: &Settings) -> Result<Expr> {
        self.call_with_lambda(name, None, arguments, settings)
    }

    /// Binds a call whose first argument may be a lambda, which is then not among `arguments`.
    pub fn call_with_lambda(
        &self,
        name: &str,
        lambda: Option<&Lambda>,
        arguments: Vec<Expr>,
        settings: &Settings,
    ) -> Result<Expr> {
        let function = self.scalar(name).ok_or_else(|| self.unknown(name))?;
        function.bind(Call::new(function, lambda, arguments, self, settings))
    }

    pub fn unknown(&self, name: &str) -> Error {
        self.unknown_beside(name, [])
    }

    /// The same, where `others` may be suggested too.
    pub fn unknown_beside(&self, name: &str, others: impl IntoIterator<Item = &'static str>) -> Error {
        let own = self.scalars.exact.keys().chain(self.aggregates.exact.keys()).copied();
        error!(UnknownFunction, "unknown function `{name}`").suggest(name, own.chain(others))
    }
}

struct Names<F: 'static> {
    all: Vec<&'static F>,
    exact: HashMap<&'static str, &'static F>,
    /// Searched only when no name matches exactly.
    any_case: Vec<(&'static str, &'static F)>,
}

impl<F> Names<F> {
    fn new(families: &[&'static [F]], about: fn(&F) -> &About) -> Self {
        let all: Vec<&F> = families.iter().copied().flatten().collect();
        let mut exact = HashMap::with_capacity(2 * all.len());
        let mut any_case = Vec::new();
        for &function in &all {
            for name in about(function).names() {
                let earlier = exact.insert(name, function);
                debug_assert!(earlier.is_none(), "two functions are named {name}");
                any_case.extend((about(function).any_case || name != about(function).name).then_some((name, function)));
            }
        }
        Self { all, exact, any_case }
    }

    fn find(&self, name: &str) -> Option<&'static F> {
        let in_any_case = || self.any_case.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1);
        self.exact.get(name).copied().or_else(in_any_case)
    }
}
