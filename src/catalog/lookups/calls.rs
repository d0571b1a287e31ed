//! Binding the calls of `dictGet`, `dictHas`, `joinGet` and their variants.

use std::sync::Arc;

use base::{Code, Result, Settings, bail};
use column::{DataType, Field, Scalar};
use expr::Expr;
use text::ToText;

use super::hierarchy::{self, Hierarchy};
use super::lookup_table::LookupTable;
use super::regexp_tree::Wanted;
use super::reverse;
use crate::Compiler;
use crate::{Kind, Stored, TableEngine, structure};

/// Each may follow `dictGet`, for a result of that type.
const TYPES: [&str; 16] = [
    "UInt8", "UInt16", "UInt32", "UInt64", "Int8", "Int16", "Int32", "Int64", "Float32", "Float64", "Date", "DateTime",
    "UUID", "String", "IPv4", "IPv6",
];

/// What a key that is missing gives.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    OwnDefault,
    LastArgument,
    Null,
}

/// The type and the fallback that the name of a function which gets a value asks for.
fn getter(function: &str) -> Option<(Option<&str>, Fallback)> {
    let rest = function.strip_prefix("dictGet").or(function.strip_prefix("joinGet"))?;
    let (type_name, fallback) = match rest.strip_suffix("OrDefault") {
        _ if rest == "OrNull" => ("", Fallback::Null),
        Some(type_name) => (type_name, Fallback::LastArgument),
        None => (rest, Fallback::OwnDefault),
    };
    (type_name.is_empty() || TYPES.contains(&type_name))
        .then(|| (Some(type_name).filter(|name| !name.is_empty()), fallback))
}

pub fn is_function(name: &str) -> bool {
    ["dictHas", "dictGetAll", reverse::FUNCTION].contains(&name)
        || hierarchy::FUNCTIONS.contains(&name)
        || getter(name).is_some()
}

/// The first argument names the table, which `load` then brings into memory.
pub fn bind(
    compiler: &Compiler,
    function: &str,
    mut arguments: Vec<Expr>,
    load: impl FnOnce(&Stored) -> Result<Arc<LookupTable>>,
) -> Result<Expr> {
    let name = arguments.remove(0);
    let Some(name) = name.as_constant().filter(|name| name.data_type.value_type().is_string()) else {
        bail!(IllegalTypeOfArgument, "the first argument of function {function} must be a constant string")
    };
    let table = compiler.transaction.table(&compiler.transaction.quoted_name(&name.to_text())?);
    let table = table
        .map_err(|error| if function.starts_with("dict") { error.with_code(Code::BadArguments) } else { error })?;
    let definition = &table.definition;
    let dictionary = match (&definition.kind, function.starts_with("join")) {
        (Kind::Dictionary(dictionary), false) => Some(dictionary),
        (_, true) if definition.engine()? == Some(TableEngine::Join) && definition.has_unique_keys() => None,
        (_, true) => bail!(IllegalTypeOfArgument, "`{}` is not a table of the engine Join(ANY, LEFT, ...)", table.key),
        (_, false) => bail!(BadArguments, "`{}` is not a dictionary", table.key),
    };
    let rows = load(&table)?;
    let call = Call { settings: compiler.planner.settings, rows: &rows, has_tuple_key: dictionary.is_some() };
    match (getter(function), dictionary) {
        (Some((type_name, fallback)), _) => {
            let value = call.get(arguments, fallback)?;
            match type_name.map(DataType::parse).transpose()? {
                Some(wanted) => super::lookup_table::converted(value, &wanted),
                None => Ok(value),
            }
        }
        _ if function == "dictGetAll" => call.get_all(arguments),
        _ if function == reverse::FUNCTION => reverse::bind(&rows, arguments),
        (None, Some(dictionary)) if function != "dictHas" => {
            Hierarchy::new(&rows, dictionary)?.bind(function, arguments)
        }
        _ => {
            call.invoke("ifNull", vec![rows.is_found(call.row(arguments)?), Expr::truth(false)])?.cast(&DataType::UINT8)
        }
    }
}

struct Call<'a> {
    settings: &'a Settings,
    rows: &'a Arc<LookupTable>,
    /// Whether the parts of a key come as one tuple.
    has_tuple_key: bool,
}

impl Call<'_> {
    fn invoke(&self, function: &str, arguments: Vec<Expr>) -> Result<Expr> {
        functions::registry().call(function, arguments, self.settings)
    }

    fn elements(&self, tuple: &Expr) -> Result<Vec<Expr>> {
        let element = |position| self.invoke("tupleElement", vec![tuple.clone(), Scalar::integer(position).into()]);
        match tuple.data_type().fields().len() {
            0 => Ok(vec![tuple.clone()]),
            _ if tuple.name() == "tuple" => Ok(tuple.arguments().to_vec()),
            count => (1..=count as i128).map(element).collect(),
        }
    }

    fn row(&self, mut arguments: Vec<Expr>) -> Result<Expr> {
        if self.has_tuple_key {
            if arguments.len() != 1 + usize::from(self.rows.has_ranges()) {
                let wanted = if self.rows.has_ranges() { "a key and a value within a range" } else { "one key" };
                bail!(NumberOfArgumentsDoesntMatch, "a lookup in this dictionary takes {wanted}");
            }
            let parts = self.elements(&arguments[0])?;
            arguments.splice(..1, parts);
        }
        self.rows.find(arguments)
    }

    /// The key of a lookup in a REGEXP_TREE.
    fn text(&self, key: &[Expr]) -> Result<Expr> {
        let parts = if let [key] = key { self.elements(key)? } else { Vec::new() };
        match &parts[..] {
            [text] if text.data_type().value_type().is_string() => Ok(text.clone()),
            _ => bail!(TypeMismatch, "a lookup in a REGEXP_TREE takes one string"),
        }
    }

    /// The values that the nodes of a REGEXP_TREE give an attribute.
    fn matches(&self, attribute: &str, key: &[Expr], wanted: Wanted) -> Result<Expr> {
        let Some(tree) = self.rows.tree() else { bail!(UnsupportedMethod, "dictGetAll needs a REGEXP_TREE") };
        tree.values(self.rows.label(), &self.rows.fields[self.rows.attribute(attribute)?], self.text(key)?, wanted)
    }

    /// The value of an attribute or else its default, and whether the key has one. Both are NULL if the key is.
    fn look_up(&self, attribute: &str, key: &[Expr]) -> Result<(Expr, Expr)> {
        if self.rows.tree().is_none() {
            let row = self.row(key.to_vec())?;
            return Ok((self.rows.value(attribute, row.clone())?, self.rows.is_found(row)));
        }
        let values = self.matches(attribute, key, Wanted::Nearest)?;
        let is_found = self.invoke("notEmpty", vec![values.clone()])?;
        let first = self.invoke("arrayElement", vec![values, Scalar::integer(1).into()])?;
        let column = self.rows.attribute(attribute)?;
        let default = Scalar::new(self.rows.columns[column].value(0), self.rows.fields[column].data_type.plain());
        let text = self.text(key)?;
        let value = Expr::conditional(vec![(is_found.clone(), first)], default.into())?;
        let unless_null =
            |result: Expr| match text.data_type().is_nullable() && result.data_type().nullable().is_nullable() {
                true => Expr::conditional(vec![(text.clone().is_null(), Scalar::null().into())], result),
                false => Ok(result),
            };
        Ok((unless_null(value)?, unless_null(is_found)?))
    }

    /// `arguments` are an attribute or a tuple of them, a text, and perhaps the most values to give.
    fn get_all(&self, arguments: Vec<Expr>) -> Result<Expr> {
        let limit = match &arguments[..] {
            [_, _] => Some(usize::MAX),
            [_, _, limit] => limit
                .as_constant()
                .filter(|limit| limit.data_type.is_integer())
                .and_then(|limit| limit.value.as_int()?.try_into().ok()),
            _ => bail!(NumberOfArgumentsDoesntMatch, "dictGetAll takes a dictionary, an attribute, a text and a limit"),
        };
        let Some(limit) = limit else {
            bail!(IllegalTypeOfArgument, "the limit of dictGetAll must be a constant count")
        };
        self.for_each_attribute(&arguments[0], |_, name| self.matches(name, &arguments[1..2], Wanted::AtMost(limit)))
    }

    /// `arguments` are an attribute or a tuple of them, the key, and perhaps the fallback.
    fn get(&self, mut arguments: Vec<Expr>, fallback: Fallback) -> Result<Expr> {
        let given = arguments.pop_if(|_| fallback == Fallback::LastArgument);
        let Some((names, key)) = arguments.split_first() else {
            bail!(NumberOfArgumentsDoesntMatch, "the function takes the name of an attribute, and a key")
        };
        let count = names.data_type().fields().len();
        let given = given.map(|given| if count > 0 { self.elements(&given) } else { Ok(vec![given]) }).transpose()?;
        if given.as_ref().is_some_and(|given| given.len() != count.max(1)) {
            bail!(TypeMismatch, "{count} attributes need a tuple of as many defaults");
        }
        self.for_each_attribute(names, |position, name| {
            let (value, is_found) = self.look_up(name, key)?;
            let otherwise = match &given {
                Some(given) => Some(super::lookup_table::converted(given[position].clone(), value.data_type())?),
                None => (fallback == Fallback::Null && value.data_type().nullable().is_nullable())
                    .then(|| Scalar::null().into()),
            };
            match otherwise {
                Some(otherwise) => Expr::conditional(vec![(is_found.negated(), otherwise)], value),
                None => Ok(value),
            }
        })
    }

    /// The `value` of one name, or for a tuple of names a tuple of those. It is given the position too.
    fn for_each_attribute(&self, names: &Expr, value: impl Fn(usize, &str) -> Result<Expr>) -> Result<Expr> {
        let mut fields = Vec::new();
        let mut values = Vec::new();
        for (position, name) in self.elements(names)?.iter().enumerate() {
            let Some(name) = name.as_constant().map(ToText::to_text) else {
                bail!(IllegalTypeOfArgument, "the name of an attribute must be constant")
            };
            values.push(value(position, &name)?);
            fields.push(Field::new(name, values[position].data_type().clone()));
        }
        if names.data_type().fields().is_empty() {
            return Ok(values.remove(0));
        }
        let named = DataType::parse(&format!("Tuple({})", structure(&fields)));
        let tuple = self.invoke("tuple", values)?;
        named.map_or(Ok(tuple.clone()), |named| tuple.cast(&named))
    }
}
