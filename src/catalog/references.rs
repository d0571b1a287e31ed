//! The tables that a definition refers to. Each is stored with its database, so that it means the same after USE.

use base::Result;
use sources::TableFunction;
use syntax::ast::{self, ExprKind, Literal, Name, Query, TableName, TableSource};
use text::ToText;

use crate::Compiler;
use crate::definition::walk::{Defined, Next, Node, Walk};
use crate::lookups;
use crate::{Definition, Key, Kind};

/// A place that names a table, in one of the ways that there are.
enum Reference<'a> {
    Table(&'a mut TableName),
    /// `FROM v(a = 1)`.
    ViewCall(&'a mut TableName),
    /// `x IN t` or `dictGet(d, ..)`, unless it is a column after all.
    Identifier(&'a mut Vec<Name>),
    /// `dictGet('d', ..)`.
    Text(&'a mut Vec<u8>),
}

pub(crate) fn is_named_query(source: &TableSource, defined: &Defined) -> bool {
    matches!(source, TableSource::Table(name) if name.database.is_none() && defined.queries.contains(&name.table.text))
}

/// Whether the expression itself, as `x IN t` or `dictGet(…)`, may read a table.
pub(crate) fn may_name_table(expr: &mut ast::Expr, defined: &Defined) -> bool {
    expr.as_call().is_some_and(|call| lookups::is_function(&call.name.text))
        || reference(Node::Expr(expr), defined).is_some()
}

fn reference<'a>(node: Node<'a>, defined: &Defined) -> Option<Reference<'a>> {
    const MEMBERSHIP: [&str; 6] = ["in", "notIn", "globalIn", "globalNotIn", "nullIn", "notNullIn"];
    let argument = match node {
        Node::Source(TableSource::Table(name)) => {
            return (name.database.is_some() || !defined.queries.contains(&name.table.text))
                .then_some(Reference::Table(name));
        }
        Node::Source(TableSource::Function(ast::TableFunction { name, arguments, .. })) => {
            let first = arguments.first_mut()?;
            if name.table.text != TableFunction::DICTIONARY {
                return first.arguments_of("equals").map(|_| Reference::ViewCall(name));
            }
            first
        }
        Node::Expr(ast::Expr { kind: ExprKind::Call(call), .. }) => match &*call.name.text {
            name if lookups::is_function(name) => call.arguments.first_mut()?,
            name if MEMBERSHIP.iter().any(|known| known.eq_ignore_ascii_case(name)) => {
                call.arguments.get_mut(1).filter(|members| members.as_literal().is_none())?
            }
            _ => return None,
        },
        _ => return None,
    };
    let is_defined = |name: &Name| defined.queries.contains(&name.text) || defined.aliases.contains(&name.text);
    match &mut argument.kind {
        ExprKind::Identifier(parts) if !is_defined(&parts[0]) => Some(Reference::Identifier(parts)),
        ExprKind::Literal(Literal::String(text)) => Some(Reference::Text(text)),
        _ => None,
    }
}

/// Gives each table a database.
pub struct Qualifier<'a> {
    pub compiler: Compiler<'a>,
    pub database: &'a str,
    /// Whether a name may stand for a temporary table, as it may in a temporary view.
    pub sees_temporary: bool,
}

impl Qualifier<'_> {
    pub fn query(&self, query: &mut Query) -> Result<()> {
        Walk::new(&mut |node, defined| self.visit(node, defined)).query(query)
    }

    pub fn definition(&self, definition: &mut Definition) -> Result<()> {
        Walk::new(&mut |node, defined| self.visit(node, defined)).definition(definition)
    }

    fn visit(&self, mut node: Node, defined: &Defined) -> Result<Next> {
        if let Node::Source(TableSource::Function(function)) = &mut node
            && function.name.table.text == TableFunction::MERGE
        {
            self.merge_function(&mut function.arguments)?;
        }
        let is_there = |database: &str, name: &str| {
            self.compiler.transaction.find(&Key::new(database, name)).map(|found| found.is_some())
        };
        let is_lasting = |name: &str| is_there("", name).map(|is_temporary| !(self.sees_temporary && is_temporary));
        match reference(node, defined) {
            Some(Reference::Table(name) | Reference::ViewCall(name))
                if name.database.is_none() && is_lasting(&name.table.text)? =>
            {
                name.database = Some(Name::new(self.database));
            }
            Some(Reference::Identifier(parts))
                if parts.len() == 1 && is_lasting(&parts[0].text)? && is_there(self.database, &parts[0].text)? =>
            {
                parts.insert(0, Name::new(self.database));
            }
            Some(Reference::Text(text)) => {
                let name = String::from_utf8_lossy(text).into_owned();
                if is_lasting(&name)? && (!name.contains('.') || is_there(self.database, &name)?) {
                    *text = format!("{}.{name}", self.database).into_bytes();
                }
            }
            _ => {}
        }
        Ok(Next::Descend)
    }

    /// `merge(pattern)`, `merge('', pattern)` and `merge(currentDatabase(), pattern)` all mean this database.
    fn merge_function(&self, arguments: &mut Vec<ast::Expr>) -> Result<()> {
        let database = |span| ast::Expr::string(self.database, span);
        match &mut arguments[..] {
            [pattern] => {
                let span = pattern.span;
                arguments.insert(0, database(span));
            }
            [given, _]
                if given.as_literal().is_some() || given.as_call().is_some_and(|call| call.arguments.is_empty()) =>
            {
                let name = self.compiler.planner.constant(given)?.to_text();
                *given = if name.is_empty() { database(given.span) } else { ast::Expr::string(name, given.span) };
            }
            _ => {}
        }
        Ok(())
    }
}

impl<'a> Compiler<'a> {
    /// Qualifies by the current database.
    pub fn qualifier(self, sees_temporary: bool) -> Qualifier<'a> {
        Qualifier { compiler: self, database: self.transaction.database, sees_temporary }
    }
}

impl Definition {
    /// Makes all that it says of the database `from` be said of `to`.
    pub fn rename_database(&mut self, from: &str, to: &str) -> Result<()> {
        let rename = |name: &mut Name| {
            if name.text == from {
                name.text = to.into();
            }
        };
        let rename_text = |value: &mut ast::Expr| {
            if value.as_literal() == Some(&Literal::String(from.into())) {
                value.kind = ExprKind::Literal(Literal::String(to.into()));
            }
        };
        let dependencies = self.refresh.iter_mut().flat_map(|refresh| &mut refresh.depends_on);
        dependencies.flat_map(|view| &mut view.database).for_each(rename);
        match &mut self.kind {
            Kind::MaterializedView { to: Some(target), .. } => target.database.iter_mut().for_each(rename),
            Kind::Dictionary(dictionary) => {
                let options = dictionary.source.options.iter_mut();
                options.filter(|option| option.0.text == "DB").for_each(|option| rename_text(&mut option.1));
            }
            _ => {}
        }
        let of_others =
            self.storage.engine.iter_mut().filter(|engine| ["Merge", "Buffer"].contains(&&*engine.name.text));
        of_others.filter_map(|engine| engine.arguments.first_mut()).for_each(rename_text);
        let mut visit = |mut node: Node, defined: &Defined| {
            if let Node::Source(TableSource::Function(function)) = &mut node
                && let (TableFunction::MERGE, [database, _]) = (&*function.name.table.text, &mut function.arguments[..])
            {
                rename_text(database);
            }
            match reference(node, defined) {
                Some(Reference::Table(name) | Reference::ViewCall(name)) => name.database.iter_mut().for_each(rename),
                Some(Reference::Identifier(parts)) if parts.len() == 2 => rename(&mut parts[0]),
                Some(Reference::Text(text)) if text.starts_with(format!("{from}.").as_bytes()) => {
                    text.splice(..from.len(), to.bytes());
                }
                _ => {}
            }
            Ok(Next::Descend)
        };
        if let Kind::Dictionary(dictionary) = &mut self.kind {
            for (_, text) in dictionary.source.options.iter_mut().filter(|option| option.0.text == "QUERY") {
                let mut query = syntax::parse_query(&planner::setting_text(text))?;
                Walk::new(&mut visit).query(&mut query)?;
                *text = ast::Expr::string(query.to_string(), text.span);
            }
        }
        Walk::new(&mut visit).definition(self)
    }

    /// The lasting tables that it names, as often as it does.
    pub fn tables_named(&self) -> Result<Vec<Key>> {
        let mut keys = Vec::new();
        let mut visit = |node: Node, defined: &Defined| {
            keys.extend(reference(node, defined).and_then(|reference| match reference {
                Reference::Table(name) | Reference::ViewCall(name) => {
                    Some(Key::new(&name.database.as_ref()?.text, &name.table.text))
                }
                Reference::Identifier(parts) => match &parts[..] {
                    [database, name] => Some(Key::new(&database.text, &name.text)),
                    _ => None,
                },
                Reference::Text(text) => {
                    String::from_utf8_lossy(text).split_once('.').map(|(database, name)| Key::new(database, name))
                }
            }));
            Ok(Next::Descend)
        };
        Walk::new(&mut visit).definition(&mut self.clone())?;
        Ok(keys)
    }
}

/// Whether a query has no join, subquery or lookup.
pub fn reads_one_source(query: &Query) -> Result<bool> {
    let mut sources = 0;
    let mut visit = |node: Node, defined: &Defined| {
        let is_source = matches!(node, Node::Source(_) | Node::Expr(ast::Expr { kind: ExprKind::Subquery(_), .. }));
        sources += usize::from(is_source || reference(node, defined).is_some());
        Ok(Next::Descend)
    };
    Walk::new(&mut visit).query(&mut query.clone())?;
    Ok(sources <= 1)
}

/// Whether a view's query has `{name:Type}` anywhere.
pub fn has_parameters(query: &Query) -> Result<bool> {
    let mut is_found = false;
    let mut visit = |node: Node, _: &Defined| {
        is_found |= matches!(node, Node::Expr(ast::Expr { kind: ExprKind::Parameter(_), .. }));
        Ok(Next::Descend)
    };
    Walk::new(&mut visit).query(&mut query.clone())?;
    Ok(is_found)
}
