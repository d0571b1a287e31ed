SET allow_suspicious_types_in_order_by = 1;

-- A Variant sorts its types by name, and reads text as the first that fits.
SELECT toTypeName(NULL::Variant(UInt8, String, Array(Date)));
SELECT text::Variant(String, UInt8, Date, Array(UInt8)) AS v, variantType(v) FROM (SELECT arrayJoin(['7', '700', '2024-05-06', '[1]', 'NULL']) AS text);
SELECT 1::UInt16::Variant(UInt8, String);
SELECT NULL::Variant(Nullable(UInt8));

-- Values with no common type become a Variant, in which a string stays a string.
SELECT if(number = 0, number, '1') AS v, variantType(v), toTypeName(v) FROM numbers(2);
SELECT array(1, 'a', NULL, [2]) AS list, toTypeName(list), map('a', 1, 'b', 'x');
SELECT x FROM (SELECT 'a' AS x UNION ALL SELECT 2) ORDER BY x;
SELECT if(number = 0, 1, 'a') FROM numbers(1) SETTINGS use_variant_as_common_type = 0;

CREATE TABLE things (id UInt8, v Variant(Int64, String, Array(String)), d Dynamic) ORDER BY id;
INSERT INTO things VALUES (1, 10, 2.5), (2, 'ten', 'it\'s'), (3, ['a'], [1, NULL]), (4, NULL, NULL), (5, -3, '2024-05-06'), (6, 10, 4);
SELECT *, variantType(v), dynamicType(d) FROM things;
SELECT v.Int64, v.`Array(String)`, variantElement(v, 'String'), d.Date, dynamicElement(d, 'Array(Nullable(Int64))') FROM things;
SELECT v.Date FROM things;
SELECT v FROM things ORDER BY v DESC NULLS FIRST;
SELECT DISTINCT v FROM things ORDER BY v;
SELECT id FROM things ORDER BY d SETTINGS allow_suspicious_types_in_order_by = 0;
SELECT count(d), uniqExact(v), groupArray(d), distinctDynamicTypes(d) FROM things;
SELECT max(d) FROM things;
SELECT sum(v) FROM things;

-- NULL.
SELECT v IS NULL, ifNull(d, 'none'), coalesce(v, 'none'), toString(d), d::Nullable(String) FROM things WHERE id IN (1, 4);

-- A function is applied to each value in its own type.
SELECT d * 2 AS twice, dynamicType(twice), d > 3, toTypeName(d > 3), toInt8(d), d + v FROM things WHERE id IN (1, 4, 6);
SELECT length(v), toTypeName(length(v)), v || '!' FROM things WHERE id IN (2, 4);
SELECT d[1] FROM things WHERE id = 3;
SELECT upper(d) FROM things;
SELECT upper(d) FROM things SETTINGS dynamic_throw_on_type_mismatch = 0;
SELECT accurateCastOrNull(d, 'UInt8') FROM things;
SELECT id FROM things WHERE d IN (4);

-- Formats.
SELECT v, d FROM things FORMAT JSONEachRow;
SELECT v, d FROM things FORMAT CSV;
SELECT d, dynamicType(d) FROM format(JSONEachRow, 'd Dynamic', '{"d": -1} {"d": [1.5, 2]} {"d": {"b": "x", "a": true}} {"d": [1, "a"]} {"d": null}');
SELECT d, dynamicType(d) FROM format(TSV, 'd Dynamic', '12\nword\n[1,2]\n2024-05-06 07:08:09\n\\N');
SELECT v, variantType(v) FROM format(JSONEachRow, 'v Variant(UInt8, String, Array(UInt8), Bool)', '{"v": 1} {"v": 300} {"v": [1]} {"v": ["a"]} {"v": false}');
SELECT * FROM format(RowBinary, 'v Variant(String, UInt8)', unhex('0001610107FF'));
INSERT INTO FUNCTION file('variant.native') SELECT v, [v] FROM things;
SELECT * FROM 'variant.native';

ALTER TABLE things MODIFY COLUMN v Dynamic;
SELECT dynamicType(v), count() FROM things GROUP BY 1 ORDER BY 1;
CREATE TABLE keyed (d Dynamic) ORDER BY d;
