//! Which states of aggregate functions stand for one another. Their bytes are never converted, so a state that is
//! taken for another's gives nonsense.

use column::{AggregateSignature, DataType, Number256};
use text::ToText;

pub(super) fn have_same_form(left: &AggregateSignature, right: &AggregateSignature) -> bool {
    let (left, right) = (Form::of(left), Form::of(right));
    left.name == right.name && left.parameters == right.parameters && are_alike(&left.arguments, &right.arguments)
}

/// A signature without what only chooses rows or reads results.
struct Form {
    name: String,
    parameters: Vec<String>,
    arguments: Vec<DataType>,
}

impl Form {
    fn of(signature: &AggregateSignature) -> Self {
        let mut name = &signature.name[..];
        let mut arguments = Vec::from_iter(signature.arguments.iter().map(DataType::plain));
        loop {
            let elements = arguments.iter().map(|argument| argument.element().cloned()).collect();
            match (name.strip_suffix("If"), name.strip_suffix("Array"), elements) {
                (Some(inner), ..) => {
                    name = inner;
                    arguments.pop();
                }
                (_, Some(inner), Some(elements)) => {
                    name = inner;
                    arguments = elements;
                }
                _ => break,
            }
        }
        let mut parameters = Vec::from_iter(signature.parameters.iter().map(ToText::to_literal));
        if name.starts_with("quantile") && !name.contains("Resample") {
            // Levels do not affect the state. Only the relative error of a logarithmic sketch does.
            parameters.truncate(usize::from(name.contains("DD")));
        }
        if name == "count" {
            arguments.clear();
        }
        if let ("groupBitmapOr" | "groupBitmapXor", [DataType::AggregateFunction(bitmap)]) = (name, &arguments[..])
            && Self::of(bitmap).name == "groupBitmap"
        {
            return Self::of(bitmap);
        }
        Self { name: name.replace("quantiles", "quantile"), parameters, arguments }
    }
}

/// Time zones, precisions and the names of elements do not matter.
fn are_alike(left: &[DataType], right: &[DataType]) -> bool {
    let is_alike = |(left, right): (&DataType, &DataType)| match (left, right) {
        (DataType::Tuple(left), DataType::Tuple(right)) => are_alike(&left.types, &right.types),
        (DataType::Nullable(left), DataType::Nullable(right))
        | (DataType::Array(left), DataType::Array(right))
        | (DataType::Map(left), DataType::Map(right)) => {
            are_alike(std::slice::from_ref(left), std::slice::from_ref(right))
        }
        (DataType::Number256(Number256::Decimal { .. }), DataType::Number256(Number256::Decimal { .. })) => {
            left.scale() == right.scale()
        }
        (DataType::Enum(_) | DataType::BFloat16, _) | (_, DataType::Enum(_) | DataType::BFloat16) => left == right,
        _ => {
            left == right
                || left.primitive().is_some() && (left.primitive(), left.scale()) == (right.primitive(), right.scale())
        }
    };
    left.len() == right.len() && left.iter().zip(right).all(is_alike)
}
