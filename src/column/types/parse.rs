//! Reading the names of types.

use std::collections::HashSet;
use std::sync::Arc;

use base::{Error, Result, bail, error};

use super::name::parameter;
use crate::literal::Cursor;
use crate::time::{IntervalUnit, Zone};
use crate::{
    AggregateSignature, DataType, Enumeration, Field, JsonType, Mixed, Number256, Primitive, Scalar, Shape, TupleType,
    Value, common_type, objects,
};

const MAX_DEPTH: usize = 300;
/// The default of a typed path holds those of all the paths below it.
const MAX_JSON_DEPTH: usize = 32;
const MAX_FIXED_STRING: i128 = 0xFF_FFFF;
const MAX_DYNAMIC_TYPES: u32 = 254;
const MAX_DYNAMIC_PATHS: u32 = 10_000;

/// The names that SQL dialects use, in any letter case, and ours for them.
const ALIASES: &[(&str, &str)] = &[
    ("Int8", "TINYINT,INT1,BYTE"),
    ("Int16", "SMALLINT"),
    ("Int32", "INT,INTEGER,MEDIUMINT"),
    ("Int64", "BIGINT,SIGNED"),
    ("UInt16", "YEAR"),
    ("UInt64", "UNSIGNED,BIT,SET"),
    ("Float32", "FLOAT,REAL,SINGLE"),
    ("Float64", "DOUBLE,DOUBLE PRECISION"),
    ("Bool", "BOOL,BOOLEAN"),
    ("Decimal", "DECIMAL,DEC,NUMERIC,FIXED"),
    ("Decimal32", "DECIMAL32"),
    ("Decimal64", "DECIMAL64"),
    ("Decimal128", "DECIMAL128"),
    ("Decimal256", "DECIMAL256"),
    ("Date", "DATE"),
    ("Date32", "DATE32"),
    ("DateTime", "DATETIME,DATETIME32,TIMESTAMP"),
    ("DateTime64", "DATETIME64"),
    ("Time", "TIME"),
    ("Time64", "TIME64"),
    ("Enum", "ENUM"),
    ("JSON", "JSON"),
    ("Geometry", "GEOMETRY"),
    ("IPv4", "INET4"),
    ("IPv6", "INET6"),
    ("FixedString", "BINARY"),
    ("String", "TEXT,TINYTEXT,MEDIUMTEXT,LONGTEXT,BLOB,TINYBLOB,MEDIUMBLOB,LONGBLOB,CLOB,BYTEA,VARBINARY"),
    ("String", "CHAR,NCHAR,CHARACTER,VARCHAR,NVARCHAR,VARCHAR2,NATIONAL CHAR,NATIONAL CHARACTER"),
];

/// Words that continue a name, as in `INT UNSIGNED` or `NATIONAL CHAR VARYING`.
const SUFFIXES: &[&str] = &["SIGNED", "UNSIGNED", "PRECISION", "VARYING", "LARGE", "OBJECT"];

const NOT_BUILT: &str = "Object QBit";

const FAMILIES: &str = "Bool String FixedString Decimal Date Date32 DateTime DateTime64 UUID IPv4 IPv6 Enum8 Enum16 \
    Nullable LowCardinality Array Tuple Map Nested Time Time64 Int256 UInt256 Variant Dynamic JSON \
    Point MultiPoint LineString MultiLineString Ring Polygon MultiPolygon Geometry BFloat16";

impl DataType {
    /// The names of types, without their arguments.
    pub fn families() -> impl Iterator<Item = String> {
        numbers_and_intervals().map(|known| known.to_string()).chain(FAMILIES.split(' ').map(String::from))
    }

    /// Reads a name such as `Array(Nullable(UInt8))` or `VARCHAR(20)`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser::new(text);
        let data_type = parser.data_type()?;
        parser.expect_end()?;
        Ok(data_type)
    }
}

/// Reads a list of columns such as `id UInt32, name String`.
pub fn parse_structure(text: &str) -> Result<Vec<Field>> {
    let mut parser = Parser::new(text);
    let mut fields = Vec::new();
    while fields.is_empty() || parser.cursor.accept(b',') && !parser.cursor.is_at_end() {
        let name = parser.dotted_name()?;
        let data_type = parser.data_type()?;
        let after_type = parser.cursor.clone();
        let data_type = match parser.word().to_ascii_uppercase().as_str() {
            "NULL" => data_type.nullable(),
            "NOT" if parser.word().eq_ignore_ascii_case("NULL") => data_type,
            _ => {
                parser.cursor = after_type;
                data_type
            }
        };
        fields.push(Field::new(name, data_type));
    }
    parser.expect_end()?;
    check_distinct(fields.iter().map(|field| &field.name))?;
    Ok(fields)
}

fn check_distinct<'a>(mut names: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut seen = HashSet::new();
    match names.find(|name| !seen.insert(*name)) {
        Some(name) => bail!(DuplicateColumn, "the name `{name}` is given twice"),
        None => Ok(()),
    }
}

struct Parser<'a> {
    text: &'a str,
    cursor: Cursor<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, cursor: Cursor::new(text.as_bytes()), depth: 0 }
    }

    fn expected(&self, what: &str) -> Error {
        let position = self.text.len() - self.cursor.rest().len() + 1;
        error!(SyntaxError, "expected {what} at position {position} of `{:.200}`", self.text)
    }

    fn expect(&mut self, symbol: u8) -> Result<()> {
        if self.cursor.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(symbol)))) }
    }

    fn expect_end(&mut self) -> Result<()> {
        if self.cursor.is_at_end() { Ok(()) } else { Err(self.expected("the end")) }
    }

    fn word(&mut self) -> String {
        let word = self.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii());
        String::from_utf8_lossy(word).into_owned()
    }

    fn quoted(&mut self, quote: u8) -> Option<String> {
        self.cursor.quoted(quote).map(|text| String::from_utf8_lossy(&text).into_owned())
    }

    fn name(&mut self) -> Result<String> {
        let name = self.quoted(b'`').or_else(|| self.quoted(b'"')).unwrap_or_else(|| self.word());
        if name.is_empty() { Err(self.expected("a name")) } else { Ok(name) }
    }

    fn suffix(&mut self) -> Option<String> {
        let mut ahead = Self { cursor: self.cursor.clone(), ..*self };
        let word = ahead.word().to_uppercase();
        SUFFIXES.contains(&word.as_str()).then(|| {
            self.cursor = ahead.cursor;
            word
        })
    }

    /// The items of a list in parentheses; none if there are no parentheses.
    fn arguments<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.cursor.accept(b'(') { self.items(b')', item) } else { Ok(Vec::new()) }
    }

    fn items<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            bail!(TooDeepRecursion, "a type is nested more than {MAX_DEPTH} levels deep");
        }
        let mut items = Vec::new();
        while !self.cursor.accept(close) {
            items.push(item(self)?);
            if !self.cursor.accept(b',') {
                self.expect(close)?;
                break;
            }
        }
        self.depth -= 1;
        Ok(items)
    }

    fn literal(&mut self) -> Result<Scalar> {
        if let Some(text) = self.cursor.quoted(b'\'') {
            return Ok(Scalar::string(text));
        }
        if self.cursor.accept(b'[') {
            let elements = self.items(b']', Self::literal)?;
            let element_type = common_type(elements.iter().map(|element| &element.data_type))?;
            let values = elements.into_iter().map(|element| element.value).collect();
            return Ok(Scalar::new(Value::List(values), DataType::array(element_type)));
        }
        let word = String::from_utf8_lossy(self.cursor.word());
        let number = word.parse().map(Scalar::integer).or_else(|_| word.parse().map(Scalar::float));
        number.map_err(|_| self.expected("a number or a string"))
    }

    fn data_type(&mut self) -> Result<DataType> {
        let mut written = self.name().map_err(|_| self.expected("a type"))?;
        if written.eq_ignore_ascii_case("NATIONAL") {
            written = format!("{written} {}", self.word());
        }
        let is_alias = |aliases: &str| aliases.split(',').any(|alias| alias.eq_ignore_ascii_case(&written));
        let Some(&(mut family, _)) = ALIASES.iter().find(|(_, aliases)| is_alias(aliases)) else {
            return self.family(&written);
        };
        let mut suffixes = Vec::from_iter(std::iter::from_fn(|| self.suffix()));
        if suffixes.iter().any(|suffix| suffix == "VARYING" || suffix == "LARGE") {
            family = "String";
        }
        let data_type = self.family(family)?;
        suffixes.extend(self.suffix());
        Ok(match data_type {
            DataType::Number(primitive)
                if !primitive.is_float() && suffixes.iter().any(|suffix| suffix == "UNSIGNED") =>
            {
                DataType::Number(Primitive::integer(false, primitive.bytes()))
            }
            other => other,
        })
    }

    fn family(&mut self, family: &str) -> Result<DataType> {
        match family {
            "Nullable" | "LowCardinality" | "Array" | "Map" => container(family, &self.arguments(Self::data_type)?),
            "Tuple" => self.tuple(),
            "Nested" => self.tuple().map(DataType::array),
            "Variant" => DataType::variant(self.arguments(Self::data_type)?),
            "Dynamic" => match self.arguments(|parser| parser.limit("max_types", MAX_DYNAMIC_TYPES))?[..] {
                [] => Ok(DataType::dynamic(Mixed::MAX_TYPES)),
                [Some(max_types)] => Ok(DataType::dynamic(max_types as u8)),
                _ => bail!(BadArguments, "Dynamic takes only `max_types = N`"),
            },
            "JSON" => self.json(),
            "Enum" | "Enum8" | "Enum16" => self.enumeration(family),
            "AggregateFunction" => Ok(DataType::AggregateFunction(self.signature()?)),
            "SimpleAggregateFunction" => match self.signature()? {
                signature if signature.arguments.len() == 1 => Ok(DataType::SimpleAggregateFunction(signature)),
                _ => bail!(NumberOfArgumentsDoesntMatch, "SimpleAggregateFunction takes a function and one type"),
            },
            _ if NOT_BUILT.split(' ').any(|name| name.eq_ignore_ascii_case(family)) => {
                bail!(NotImplemented, "the type {family} is not implemented")
            }
            _ => simple(family, &self.arguments(Self::literal)?),
        }
    }

    fn tuple(&mut self) -> Result<DataType> {
        let mut names = Vec::new();
        let types = self.arguments(|parser| {
            // An element is named if a second word follows the first and does not continue it.
            let mut ahead = Self { cursor: parser.cursor.clone(), ..*parser };
            if ahead.name().is_ok() && ahead.suffix().is_none() && ahead.name().is_ok() {
                names.push(parser.name()?);
            }
            parser.data_type()
        })?;
        if !names.is_empty() && names.len() != types.len() {
            bail!(BadArguments, "either all elements of a Tuple are named, or none: `{}`", self.text);
        }
        check_distinct(names.iter())?;
        Ok(DataType::Tuple(TupleType::new(types, names)))
    }

    /// The number in `name = N`, if that comes next.
    fn limit(&mut self, name: &str, most: u32) -> Result<Option<u32>> {
        let mut ahead = Self { cursor: self.cursor.clone(), ..*self };
        if ahead.word() != name || !ahead.cursor.accept(b'=') {
            return Ok(None);
        }
        self.cursor = ahead.cursor;
        match self.word().parse() {
            Ok(limit) if limit <= most => Ok(Some(limit)),
            _ => bail!(BadArguments, "{name} must be a number from 0 to {most}"),
        }
    }

    fn dotted_name(&mut self) -> Result<String> {
        let mut name = self.name()?;
        while self.cursor.accept(b'.') {
            name = format!("{name}.{}", self.name()?);
        }
        Ok(name)
    }

    fn json(&mut self) -> Result<DataType> {
        if self.depth > MAX_JSON_DEPTH {
            bail!(TooDeepRecursion, "JSON lies more than {MAX_JSON_DEPTH} levels deep in a type");
        }
        let mut json = JsonType::default();
        self.arguments(|parser| {
            let mut ahead = Self { cursor: parser.cursor.clone(), ..*parser };
            if let Some(limit) = parser.limit("max_dynamic_types", MAX_DYNAMIC_TYPES)? {
                json.max_types = limit as u8;
            } else if let Some(limit) = parser.limit("max_dynamic_paths", MAX_DYNAMIC_PATHS)? {
                json.max_paths = limit;
            } else if ahead.word().eq_ignore_ascii_case("SKIP") {
                parser.cursor = ahead.cursor;
                let path = parser.dotted_name()?;
                match path.eq_ignore_ascii_case("REGEXP").then(|| parser.quoted(b'\'')).flatten() {
                    Some(pattern)
                        if let Err(cause) = regex::bytes::Regex::new(&base::re2::respell(pattern.as_bytes())) =>
                    {
                        bail!(CannotCompileRegexp, "the pattern after SKIP REGEXP is not valid: {cause}")
                    }
                    Some(pattern) => json.skipped_patterns.push(pattern),
                    None => json.skipped.push(path),
                }
            } else {
                json.typed.push((parser.dotted_name()?, parser.data_type()?));
            }
            Ok(())
        })?;
        json.typed.sort_by(|left, right| left.0.cmp(&right.0));
        json.skipped.sort();
        json.skipped.dedup();
        check_distinct(json.typed.iter().map(|typed| &typed.0))?;
        for (path, data_type) in &json.typed {
            check_path_type(&data_type.plain())?;
            if json.skipped.iter().any(|skipped| objects::is_within(path.as_bytes(), skipped)) {
                bail!(BadArguments, "the path `{path}` has a type, and is also skipped");
            }
        }
        Ok(json.into())
    }

    fn enumeration(&mut self, family: &str) -> Result<DataType> {
        let mut number = 0;
        let mut members = self.arguments(|parser| {
            let name = parser.quoted(b'\'').ok_or_else(|| parser.expected("a quoted name"))?;
            let given = if parser.cursor.accept(b'=') { parser.literal()?.value.as_int() } else { Some(number + 1) };
            number = given.ok_or_else(|| parser.expected("a whole number"))?;
            Ok((
                name,
                i16::try_from(number).map_err(|_| error!(ArgumentOutOfBound, "{number} is too large for an Enum"))?,
            ))
        })?;
        members.sort_by_key(|member| member.1);
        check_distinct(members.iter().map(|member| &member.0))?;
        if members.is_empty() || members.windows(2).any(|pair| pair[0].1 == pair[1].1) {
            bail!(BadArguments, "an Enum needs members, each with a number of its own: `{}`", self.text);
        }
        let primitive = match (family, members.iter().find(|member| i8::try_from(member.1).is_err())) {
            ("Enum8", Some((_, number))) => bail!(ArgumentOutOfBound, "{number} is too large for an Enum8"),
            ("Enum16", _) | (_, Some(_)) => Primitive::Int16,
            _ => Primitive::Int8,
        };
        Ok(DataType::Enum(Arc::new(Enumeration { primitive, members })))
    }

    fn signature(&mut self) -> Result<Arc<AggregateSignature>> {
        self.expect(b'(')?;
        // ClickHouse may name the version of its states' layout, which makes no difference to ours.
        if self.cursor.accept(b'0') || self.cursor.accept(b'1') {
            self.expect(b',')?;
        }
        let name = self.name()?;
        let parameters = self.arguments(Self::literal)?;
        self.cursor.accept(b',');
        Ok(Arc::new(AggregateSignature { name, parameters, arguments: self.items(b')', Self::data_type)? }))
    }
}

/// Refuses a type for a path of the JSON type if no JSON value could be read as it.
fn check_path_type(data_type: &DataType) -> Result<()> {
    match data_type.value_type() {
        DataType::AggregateFunction(_) | DataType::Interval(_) => {
            bail!(IllegalTypeOfArgument, "JSON cannot be read as {}", data_type.value_type())
        }
        other => other.element().into_iter().chain(other.fields()).try_for_each(check_path_type),
    }
}

fn container(family: &str, arguments: &[DataType]) -> Result<DataType> {
    let (data_type, allowed) = match (family, arguments) {
        ("Array", [element]) => (DataType::array(element.clone()), true),
        ("Map", [key, value]) => (DataType::map(key.clone(), value.clone()), !key.is_nullable() || key.is_mixed()),
        ("Nullable", [inner]) => {
            (inner.nullable(), inner.can_be_nullable() && !matches!(inner, DataType::LowCardinality(_)))
        }
        ("LowCardinality", [inner]) => (inner.low_cardinality(), inner.low_cardinality() != *inner),
        _ => bail!(NumberOfArgumentsDoesntMatch, "{family} cannot have {} arguments", arguments.len()),
    };
    if !allowed {
        bail!(IllegalTypeOfArgument, "{} cannot be inside {family}", arguments[0]);
    }
    Ok(data_type)
}

/// A type whose arguments are numbers and strings.
fn simple(family: &str, arguments: &[Scalar]) -> Result<DataType> {
    let zone =
        |name: &[u8]| if name.is_empty() { Ok(Zone::SESSION) } else { Zone::named(&String::from_utf8_lossy(name)) };
    let values: Vec<&Value> = arguments.iter().map(|argument| &argument.value).collect();
    Ok(match (family, &values[..]) {
        ("String", _) => DataType::String,
        ("Nothing", []) => DataType::Nothing,
        ("Bool", []) => DataType::Bool,
        ("BFloat16", []) => DataType::BFloat16,
        ("Date", []) => DataType::Date,
        ("Date32", []) => DataType::Date32,
        ("Int256", []) => DataType::Number256(Number256::Int),
        ("UInt256", []) => DataType::Number256(Number256::UInt),
        ("UUID", []) => DataType::Uuid,
        ("IPv4", []) => DataType::Ipv4,
        ("IPv6", []) => DataType::Ipv6,
        ("Geometry", []) => DataType::geometry(),
        (_, []) if let Some(shape) = Shape::named(family) => shape.data_type(),
        ("FixedString", [Value::Int(length @ 1..=MAX_FIXED_STRING)]) => DataType::FixedString(*length as u32),
        ("Decimal", []) => DataType::decimal(10, 0)?,
        ("Decimal", [Value::Int(precision)]) => DataType::decimal(*precision, 0)?,
        ("Decimal", [Value::Int(precision), Value::Int(scale)]) => DataType::decimal(*precision, *scale)?,
        ("Decimal32", [Value::Int(scale)]) => DataType::decimal(9, *scale)?,
        ("Decimal64", [Value::Int(scale)]) => DataType::decimal(18, *scale)?,
        ("Decimal128", [Value::Int(scale)]) => DataType::decimal(38, *scale)?,
        ("Decimal256", [Value::Int(scale)]) => DataType::decimal(76, *scale)?,
        ("DateTime", [] | [Value::Int(0)]) => DataType::DateTime(Zone::SESSION),
        ("DateTime", [Value::Bytes(name)] | [Value::Int(0), Value::Bytes(name)]) => DataType::DateTime(zone(name)?),
        ("Time", [] | [Value::Int(0)]) => DataType::Time,
        ("Time64", []) => DataType::Time64(3),
        ("Time" | "Time64", [Value::Int(scale @ 0..=9)]) => DataType::Time64(*scale as u8),
        ("DateTime64", []) => DataType::DateTime64(3, Zone::SESSION),
        ("DateTime" | "DateTime64", [Value::Int(scale @ 0..=9)]) => DataType::DateTime64(*scale as u8, Zone::SESSION),
        ("DateTime" | "DateTime64", [Value::Int(scale @ 0..=9), Value::Bytes(name)]) => {
            DataType::DateTime64(*scale as u8, zone(name)?)
        }
        _ if FAMILIES.split(' ').any(|known| family == known || known == "Decimal" && family.starts_with(known)) => {
            let arguments = Vec::from_iter(arguments.iter().map(|given| parameter(&given.value, &given.data_type)));
            bail!(ArgumentOutOfBound, "{family} cannot have the arguments ({})", arguments.join(", "))
        }
        _ => {
            let unknown = || error!(UnknownType, "unknown type `{family}`").suggest(family, DataType::families());
            numbers_and_intervals().find(|known| known.to_string() == family).ok_or_else(unknown)?
        }
    })
}

fn numbers_and_intervals() -> impl Iterator<Item = DataType> {
    Primitive::ALL.map(DataType::Number).into_iter().chain(IntervalUnit::ALL.map(DataType::Interval))
}

impl DataType {
    /// A decimal of a precision and scale that a user gave.
    pub fn decimal(precision: i128, scale: i128) -> Result<Self> {
        match (precision, scale) {
            (1..=38, 0..) if scale <= precision => Ok(Self::Decimal { precision: precision as u8, scale: scale as u8 }),
            (39..=76, 0..) if scale <= precision => {
                Ok(Self::Number256(Number256::Decimal { precision: precision as u8, scale: scale as u8 }))
            }
            _ => bail!(ArgumentOutOfBound, "a Decimal cannot have precision {precision} and scale {scale}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for name in [
            "Map(LowCardinality(String), Array(Nullable(Decimal(12, 3))))",
            "Tuple(a DateTime64(3, 'UTC'), `b c` Enum8('it\\'s' = -1, 'y' = 2))",
            "AggregateFunction(quantiles(0.5, 0.9), UInt8)",
            "AggregateFunction(sumMapFiltered([-1., 2.5]), Array(Float64), Array(UInt8))",
            "AggregateFunction(quantiles(0., 1e-7, 1), UInt8)",
            "Tuple()",
            "Tuple(Array(Point), Ring, Array(LineString), MultiPolygon, Nullable(Point), Geometry)",
            "Variant(Array(Dynamic(max_types=3)), Decimal(50, 2), UInt256)",
            "JSON(max_dynamic_paths=8, `a.b` Nullable(JSON), `skip` Int8, SKIP `c.d`, SKIP REGEXP '^e')",
        ] {
            assert_eq!(DataType::parse(name).unwrap().to_string(), name);
        }
    }

    #[test]
    fn reads_standard_sql_names() {
        let parsed = DataType::parse("Tuple(int(11) unsigned, Double Precision, varchar(5), ENUM('a', 'b'))").unwrap();
        assert_eq!(parsed.to_string(), "Tuple(UInt32, Float64, String, Enum8('a' = 1, 'b' = 2))");
    }

    #[test]
    fn refuses_bad_names() {
        assert_eq!(DataType::parse("Uint8").unwrap_err().hint(), Some("did you mean `UInt8`?"));
        for name in ["Nullable(Array(Int8))", "Decimal(5, 6)", "Array(Int8", "Enum8('a' = 300)", &"Array(".repeat(9999)]
        {
            assert!(DataType::parse(name).is_err(), "{name}");
        }
    }
}
