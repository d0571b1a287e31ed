-- A vector sums the numbers of each index, keeps an index whose number is 0, and lasts in a table.
CREATE TABLE spending (day UInt8, amounts AggregateFunction(groupNumericIndexedVector, Int32, Float64)) ENGINE = AggregatingMergeTree ORDER BY day;
INSERT INTO spending SELECT day, groupNumericIndexedVectorState(customer, amount) FROM values('day UInt8, customer Int32, amount Float64', (1, 7, 1.5), (1, 7, 2), (1, 8, 0), (2, 7, -0.5), (2, 9, 4)) GROUP BY day;
SELECT day, numericIndexedVectorToMap(amounts), numericIndexedVectorCardinality(amounts), numericIndexedVectorAllValueSum(amounts), numericIndexedVectorGetValue(amounts, 9) FROM spending ORDER BY day;
--> 1	{7:3.5,8:0}	2	3.5	0
--> 2	{7:-0.5,9:4}	2	3.5	4
SELECT groupNumericIndexedVectorMerge(amounts) FROM spending;
--> 7

-- An index that one of two vectors lacks counts as 0, and so does a quotient by 0.
WITH (SELECT amounts FROM spending WHERE day = 1) AS a, (SELECT amounts FROM spending WHERE day = 2) AS b SELECT numericIndexedVectorToMap(arrayJoin([numericIndexedVectorPointwiseAdd(a, b), numericIndexedVectorPointwiseSubtract(a, b), numericIndexedVectorPointwiseMultiply(a, b), numericIndexedVectorPointwiseDivide(a, b), numericIndexedVectorPointwiseEqual(a, b), numericIndexedVectorPointwiseLess(a, b), numericIndexedVectorPointwiseGreaterEqual(a, 0.25)]));
--> {7:3,8:0,9:4}
--> {7:4,8:0,9:-4}
--> {7:-1.75,8:0,9:0}
--> {7:-7,8:0,9:0}
--> {8:1}
--> {9:1}
--> {7:1}

-- Numbers are in fixed point, and wrap around at their bits.
SELECT numericIndexedVectorToMap(numericIndexedVectorBuild(map(1, 0.1))), numericIndexedVectorToMap(numericIndexedVectorPointwiseAdd(numericIndexedVectorBuild(map(1, 250)), 10));
--> {1:0.09999996423721313}	{1:4}
SELECT numericIndexedVectorToMap(groupNumericIndexedVectorState('BSI', 4, 2)(toUInt8(number), number * 1.3 - 2)) FROM numbers(4);
--> {0:-2,1:-0.5,2:0.5,3:1.75}

-- What a vector cannot hold is refused.
SELECT numericIndexedVectorBuild(map(1, nan));
--! INCORRECT_DATA at `numericIndexedVectorBuild(map(1, nan))`
SELECT groupNumericIndexedVector(number, 1) FROM numbers(1);
--! ILLEGAL_TYPE_OF_ARGUMENT at `groupNumericIndexedVector(number, 1)`
SELECT numericIndexedVectorPointwiseAdd(numericIndexedVectorBuild(map(1, 1)), numericIndexedVectorBuild(map(1, 1.5)));
--! ILLEGAL_TYPE_OF_ARGUMENT at `numericIndexedVectorPointwiseAdd(numericIndexedVectorBuild(m…`
