-- What a format writes, it reads back unchanged.
CREATE TABLE original (i Int64, w UInt128, f Float64, d Decimal(18, 3), s String, x FixedString(2), day Date, t DateTime64(3, 'UTC'), u UUID, b Bool, n Nullable(Int32), l Array(Nullable(String)), m Map(String, Int32)) ENGINE = Memory;
INSERT INTO original VALUES (-9223372036854775808, 340282366920938463463374607431768211455, 0.1, -1.5, 'a''b"c\\d\te\nf,é', 'ab', '2149-06-06', '1969-12-31 23:59:59.999', '61f0c404-5cb3-11e7-907b-a6006ad3dba0', true, NULL, ['p''q', NULL], {'k': -1}), (0, 0, -1e300, 0, '', 'cd', '1970-01-01', '2024-03-09 10:00:00', '00000000-0000-0000-0000-000000000000', false, 7, [], {});
CREATE TABLE in_tsv AS original ENGINE = File(TSV);
INSERT INTO in_tsv SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_tsv INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_tsvwithnamesandtypes AS original ENGINE = File(TSVWithNamesAndTypes);
INSERT INTO in_tsvwithnamesandtypes SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_tsvwithnamesandtypes INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_csv AS original ENGINE = File(CSV);
INSERT INTO in_csv SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_csv INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_csvwithnames AS original ENGINE = File(CSVWithNames);
INSERT INTO in_csvwithnames SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_csvwithnames INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_jsoneachrow AS original ENGINE = File(JSONEachRow);
INSERT INTO in_jsoneachrow SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_jsoneachrow INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_jsoncompacteachrow AS original ENGINE = File(JSONCompactEachRow);
INSERT INTO in_jsoncompacteachrow SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_jsoncompacteachrow INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_json AS original ENGINE = File(JSON);
INSERT INTO in_json SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_json INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_jsoncolumns AS original ENGINE = File(JSONColumns);
INSERT INTO in_jsoncolumns SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_jsoncolumns INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_jsonobjecteachrow AS original ENGINE = File(JSONObjectEachRow);
INSERT INTO in_jsonobjecteachrow SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_jsonobjecteachrow INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_tskv AS original ENGINE = File(TSKV);
INSERT INTO in_tskv SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_tskv INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_rowbinarywithnamesandtypes AS original ENGINE = File(RowBinaryWithNamesAndTypes);
INSERT INTO in_rowbinarywithnamesandtypes SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_rowbinarywithnamesandtypes INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_native AS original ENGINE = File(Native);
INSERT INTO in_native SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_native INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_parquet AS original ENGINE = File(Parquet);
INSERT INTO in_parquet SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_parquet INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_arrow AS original ENGINE = File(Arrow);
INSERT INTO in_arrow SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_arrow INTERSECT SELECT * FROM original);
--> 2
CREATE TABLE in_arrowstream AS original ENGINE = File(ArrowStream);
INSERT INTO in_arrowstream SELECT * FROM original;
SELECT count() FROM (SELECT * FROM in_arrowstream INTERSECT SELECT * FROM original);
--> 2
