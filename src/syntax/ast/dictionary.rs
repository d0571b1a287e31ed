//! CREATE DICTIONARY.

use super::{Expr, IfExists, Name, Setting, TableName, TypeName};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CreateDictionary {
    pub name: TableName,
    pub if_exists: IfExists,
    pub dictionary: Dictionary,
    pub comment: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dictionary {
    /// The keys are among them.
    pub attributes: Vec<Attribute>,
    pub primary_key: Vec<Name>,
    pub source: Described,
    /// The least and the most seconds.
    pub lifetime: Option<(u64, u64)>,
    pub layout: Described,
    /// The attributes that hold the start and the end of each row's range.
    pub range: Option<[Name; 2]>,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: Name,
    pub data_type: TypeName,
    /// Its value for a key that is missing.
    pub default: Option<Expr>,
    /// What to read of the source, in place of the column of its name.
    pub expression: Option<Expr>,
    /// Some of [`Attribute::FLAGS`].
    pub flags: Vec<&'static str>,
}

impl Attribute {
    pub const FLAGS: [&str; 4] = ["HIERARCHICAL", "BIDIRECTIONAL", "INJECTIVE", "IS_OBJECT_ID"];
}

/// A source or a layout, as in `FILE(PATH 'a.csv' FORMAT 'CSV')`. Its words are in capitals.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Described {
    pub kind: Name,
    pub options: Vec<(Name, Expr)>,
}

impl Described {
    pub fn option(&self, name: &str) -> Option<&Expr> {
        self.options.iter().find(|option| option.0.text == name).map(|option| &option.1)
    }
}
