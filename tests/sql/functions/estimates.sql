-- The sketches give ClickHouse's estimates: exactly for few values, then by empty registers, with a measured bias, and raw.
SELECT size, uniqCombined(number), uniqCombined(12)(number), uniqCombined64(number), uniqHLL12(number)
FROM numbers(700000) ARRAY JOIN arrayFilter(size -> number < size, [16, 17, 4000, 9000, 200000, 700000]) AS size GROUP BY size ORDER BY size;
--> 16	16	16	16	16
--> 17	17	17	17	15
--> 4000	4000	3962	4000	3734
--> 9000	9014	8833	9014	7950
--> 200000	200241	199064	200241	201271
--> 700000	701954	709328	701954	696529

-- Each kind of type has a hash of its own.
CREATE VIEW typed AS SELECT -toInt32(number) AS signed, number / 7 AS float, toFloat32(float) AS short, toString(number) AS text, toDecimal64(number, 2) AS decimal,
    toUInt128(number) AS wide, -toInt256(number) AS wider, toUUID(reinterpretAsUUID(MD5(text))) AS id, toIPv6(toIPv4(number)) AS address, [number] AS list, (number, text) AS pair FROM numbers(20000);
SELECT * APPLY uniqCombined FROM typed;
--> 19978	20034	19954	19993	20012	19985	19978	19994	19984	20013	20007
SELECT * APPLY uniqCombined64 FROM typed;
--> 19978	20034	19954	19993	20012	19985	19978	19994	19984	20013	20007
SELECT * APPLY uniqHLL12 FROM typed;
--> 20313	19782	20329	20508	20056	20084	20293	20339	20198	19796	20282
SELECT uniqCombined(signed, text), uniqHLL12(signed, text) FROM typed;
--> 20018	19769
SELECT uniqCombined(11)(1);
--! ARGUMENT_OUT_OF_BOUND at `uniqCombined(11)(1)`

-- States merge to the estimate of all their rows.
SELECT uniqCombinedMerge(state) FROM (SELECT uniqCombinedState(text) AS state FROM typed GROUP BY least(wide, 5000) % 4);
--> 19993

-- Unlike ClickHouse's, the states of release 0.1.0 are samples. They hold 0, 1 and 2 here, and merge with new states.
SELECT uniqCombinedMerge(state) FROM (SELECT unhex('010003000000002CCBC234E7830665')::AggregateFunction(uniqCombined, UInt64) AS state UNION ALL SELECT uniqCombinedState(number) FROM numbers(2, 3));
--> 5
SELECT uniqHLL12Merge(state) FROM (SELECT unhex('01000314A35D2F58F1988F551024BB')::AggregateFunction(uniqHLL12, String) AS state UNION ALL SELECT uniqHLL12State(toString(number)) FROM numbers(2, 3));
--> 5

-- Many timings are rounded to a value within 16 of them, from 1,024 on.
SELECT size, quantilesTiming(0, 0.1, 0.5, 0.9, 1)(number * 6), quantileTimingWeighted(0.5)(number * 100, 2)
FROM numbers(9000) ARRAY JOIN arrayFilter(size -> number < size, [15, 30, 5672, 5673, 9000]) AS size GROUP BY size ORDER BY size;
--> 15	[0,6,42,78,84]	700
--> 30	[0,18,90,162,174]	1390
--> 5672	[0,3402,17016,30000,30000]	30000
--> 5673	[0,3390,17007,30000,30000]	30000
--> 9000	[0,5386,26986,30000,30000]	30000

-- Models are trained in the order of the rows.
CREATE VIEW points AS SELECT number % 7 / 7 AS x, number % 3 AS y, 2 * x - y + 1 AS z FROM numbers(200);
SELECT arrayMap(weights -> arrayMap(weight -> round(weight, 6), weights), [stochasticLinearRegression(0.1, 0, 2, 'SGD')(z, x, y), stochasticLinearRegression(0.1, 0.01, 3, 'Momentum')(z, x, y),
    stochasticLinearRegression(0.01, 0.01, 3, 'Nesterov')(z, x, y), stochasticLinearRegression(z, x, y), stochasticLogisticRegression(0.5, 0.01, 4)(if(z > 1, 1, -1), x, y)]) FROM points;
--> [[1.764252,-1.033053,1.112717],[1.532805,-1.013175,1.197354],[1.468806,-1.049196,1.307025],[-0.341232,-1.010514,1.562596],[1.870501,-2.021713,0.739342]]
WITH (SELECT stochasticLogisticRegressionState(0.5, 0, 1, 'SGD')(if(z > 1, 1, -1), x, y) FROM points) AS model SELECT round(evalMLMethod(model, 0.5, number), 4) FROM numbers(3);
--> 0.9406
--> 0.3479
--> 0.0177

-- What only respells a value is left out, which changes the estimate.
SELECT uniq(toString(number)), uniqHLL12(hex(bitNot(number))), uniqCombined(-toInt32(number)), uniqHLL12(toString(number / 2)), uniqHLL12If(toString(number), 1) FROM numbers(200000);
--> 199902	201271	200241	202629	201611
SELECT uniq(toString(number)) FROM numbers(200000) SETTINGS optimize_injective_functions_inside_uniq = 0;
--> 200384

-- Timings become a histogram when states merge, too. A negative one is left out.
SELECT quantilesTimingMerge(0.1, 0.5, 1)(state) FROM (SELECT quantilesTimingState(0.1, 0.5, 1)(number * 3 - 50) AS state FROM numbers(12000) GROUP BY least(number % 9, 2));
--> [3577,17971,30000]
SELECT quantileTimingWeighted(0.5)(number * 1000, 4000000000 * number), quantileTimingWeighted(number, 0) FROM numbers(9);
--> 5995	nan
