-- A counter with a reset, a gap, and two samples at one time, of which the greater counts.
SET enable_time_series_aggregate_functions = 1;
CREATE TABLE hits (time DateTime('UTC'), value Float64) ENGINE = Memory;
INSERT INTO hits VALUES (130, 9), (100, 2), (110, 4), (110, 5), (120, 1), (200, 9), (210, 9);
SELECT timeSeriesGroupArray(toUInt32(time), value), timeSeriesLastTwoSamples(toUInt32(time), value) FROM hits;
--> [(100,2),(110,5),(120,1),(130,9),(200,9),(210,9)]	[(210,9),(200,9)]
SELECT timeSeriesLastToGrid(100, 220, 30, 40)(time, value), timeSeriesFirstToGrid(100, 220, 30, 40)(time, value), timeSeriesMinToGrid(100, 220, 30, 40)(time, value), timeSeriesMaxToGrid(100, 220, 30, 40)(time, value) FROM hits;
--> [2,9,9,NULL,9]	[2,2,9,NULL,9]	[2,1,9,NULL,9]	[2,9,9,NULL,9]
SELECT timeSeriesTimestampOfFirstToGrid(130, 220, 90, 40)(toUInt32(time) AS t, value), timeSeriesTimestampOfLastToGrid(130, 220, 90, 40)(t, value), timeSeriesTimestampOfMinToGrid(130, 220, 90, 40)(t, value), timeSeriesTimestampOfMaxToGrid(130, 220, 90, 40)(t, value) FROM hits;
--> [100,200]	[130,210]	[120,210]	[130,210]
SELECT timeSeriesPresentToGrid(100, 220, 30, 40)(time, value), timeSeriesCountToGrid(100, 220, 30, 40)(time, value), timeSeriesChangesToGrid(100, 220, 30, 40)(time, value), timeSeriesResetsToGrid(100, 220, 30, 40)(time, value) FROM hits;
--> [1,1,1,NULL,1]	[1,4,1,NULL,2]	[0,3,0,NULL,0]	[0,1,0,NULL,0]
SELECT timeSeriesSumToGrid(100, 220, 30, 40)(time, value), timeSeriesAvgToGrid(100, 220, 30, 40)(time, value), timeSeriesStdvarToGrid(100, 220, 30, 40)(time, value), timeSeriesMadToGrid(100, 220, 30, 40)(time, value) FROM hits;
--> [2,17,9,NULL,18]	[2,4.25,9,NULL,9]	[0,9.6875,0,NULL,0]	[0,2,0,NULL,0]
SELECT timeSeriesDeltaToGrid(115, 145, 15, 40)(time, value), timeSeriesIncreaseToGrid(115, 145, 15, 40)(time, value), timeSeriesRateToGrid(115, 145, 15, 40)(time, value) FROM hits;
--> [6,9.333333333333332,6]	[6,14,13.5]	[0.15000000000000002,0.35,0.33749999999999997]
SELECT timeSeriesInstantDeltaToGrid(100, 130, 10, 40)(time, value), timeSeriesInstantRateToGrid(100, 130, 10, 40)(time, value) FROM hits;
--> [NULL,3,-4,8]	[NULL,0.3,0.1,0.8]
SELECT timeSeriesDerivToGrid(100, 130, 10, 20)(time, value), timeSeriesPredictLinearToGrid(100, 130, 10, 20, 5)(time, value), timeSeriesLinearRegressionToGrid(100, 110, 10, 20)(time, value) FROM hits;
--> [NULL,0.3,-0.4,0.8]	[NULL,6.5,-1,13]	[(NULL,NULL),(5,0.3)]
SELECT timeSeriesQuantileToGrid(130, 130, 0, 40)(time, value, 0.5), timeSeriesQuantileToGrid(130, 133, 1, 40)(time, value, [-1, 0.25, 1, 2]) FROM hits;
--> [3.5]	[-inf,1.75,9,inf]

-- Samples may come as arrays, and a grid may be given in times, fractions or text.
SELECT timeSeriesLastToGrid('1970-01-01 00:01:40', '130', '15s', '1m')(times, values), timeSeriesLastToGrid(toDateTime(100), 101, 0.5, 0.75)(arrayZip(times, values))
FROM (SELECT groupArray(time) AS times, groupArray(value) AS values FROM hits) SETTINGS session_timezone = 'UTC';
--> [2,5,9]	[2,2,NULL]
SELECT timeSeriesRateToGrid(1, 2, 1, 1)([1, 2]::Array(UInt32), [1.]);
--! BAD_ARGUMENTS
SELECT timeSeriesRateToGrid(2, 1, 1, 1)(time, value) FROM hits;
--! BAD_ARGUMENTS at `timeSeriesRateToGrid(2, 1, 1, 1)(time, value)`
SELECT timeSeriesRateToGrid(0, 4000000000, 1, 1)(time, value) FROM hits;
--! BAD_ARGUMENTS at `timeSeriesRateToGrid(0, 4000000000, 1, 1)(time, value)`
SELECT timeSeriesQuantileToGrid(130, 130, 0, 40)(time, value, value / 10) FROM hits;
--! BAD_ARGUMENTS

-- States of any split of the rows merge to the same result.
SELECT timeSeriesIncreaseToGridMerge(115, 145, 15, 40)(state) FROM (SELECT timeSeriesIncreaseToGridState(115, 145, 15, 40)(time, value) AS state FROM hits GROUP BY value);
--> [6,14,13.5]

-- Grids as arrays.
SELECT timeSeriesRange(toDateTime64(0, 0, 'UTC'), toDateTime(1, 'UTC'), 0.4::Decimal32(1)), timeSeriesFromGrid(10::UInt32, 35::UInt32, 10, [1., NULL, 3.]);
--> ['1970-01-01 00:00:00.0','1970-01-01 00:00:00.4','1970-01-01 00:00:00.8']	[(10,1),(30,3)]
SELECT timeSeriesFromGrid(10::UInt32, 20::UInt32, 10, [1.]);
--! BAD_ARGUMENTS at `timeSeriesFromGrid(10::UInt32, 20::UInt32, 10, [1.])`
SELECT timeSeriesSliceSortedArray(timeSeriesGroupArray(toUInt32(time), value), 110, 125) FROM hits;
--> [(110,5),(120,1)]
SELECT timeSeriesPrometheusValueToString(arrayJoin([1e21, -0., nan, inf]));
--> 1000000000000000000000
--> -0
--> NaN
--> +Inf

-- The top series at each point. NaN comes last, and the lower key wins a tie.
CREATE TABLE grids (key UInt64, values Array(Nullable(Float64))) ENGINE = Memory;
INSERT INTO grids VALUES (1, [5, nan, NULL]), (2, [5, -1, NULL]), (3, [1, -2, 7]), (4, [3, NULL, NULL]);
SELECT timeSeriesTopKMasks(1, key, values), timeSeriesBottomKMasks([2, 1, 0], key, values), timeSeriesLimitKMasks(1, key, toUInt64(9 - key), values) FROM grids;
--> [(1,[1,0,0]),(2,[0,1,0]),(3,[0,0,1])]	[(3,[1,1,0]),(4,[1,0,0])]	[(3,[0,1,1]),(4,[1,0,0])]
SELECT timeSeriesTopKMasks(key, key, values) FROM grids;
--! BAD_ARGUMENTS

-- Series are grouped by the number of what is left of their tags.
CREATE TABLE series (id UInt64, tags Array(Tuple(String, String))) ENGINE = Memory;
INSERT INTO series VALUES (1, [('job', 'api'), ('at', 'a:80')]), (2, [('at', 'b:80'), ('job', 'api')]), (3, [('job', 'db'), ('zone', '')]);
SELECT timeSeriesGroupToTags(timeSeriesRemoveTag(timeSeriesTagsToGroup(tags), 'at') AS group) AS kept, count() FROM series GROUP BY group ORDER BY kept;
--> [('job','api')]	2
--> [('job','db')]	1
SELECT timeSeriesIdToTags(timeSeriesStoreTags(id, tags, 'id', toString(id))) FROM series;
--> [('at','a:80'),('id','1'),('job','api')]
--> [('at','b:80'),('id','2'),('job','api')]
--> [('id','3'),('job','db')]
WITH timeSeriesTagsToGroup(tags) AS group
SELECT timeSeriesExtractTag(timeSeriesReplaceTag(group, 'host', '${1}.local', 'at', '(.+):80'), 'host'), timeSeriesGroupToTags(timeSeriesJoinTags(group, 'job', '@', ['job', 'at'])), timeSeriesGroupToSamplingKey(group) FROM series;
--> a.local	[('at','a:80'),('job','api@a:80')]	8328807485579021332
--> b.local	[('at','b:80'),('job','api@b:80')]	4537152581120766545
--> \N	[('job','db@')]	3871000249039528437
SELECT timeSeriesGroupToTags(timeSeriesCopyTags(timeSeriesTagsToGroup([('at', 'old'), ('z', '1')]), timeSeriesTagsToGroup(tags), ['at', 'job'])) FROM series;
--> [('at','a:80'),('job','api'),('z','1')]
--> [('at','b:80'),('job','api'),('z','1')]
--> [('job','db'),('z','1')]
SELECT timeSeriesThrowDuplicateSeriesIf(count() > 1, group) FROM series GROUP BY timeSeriesRemoveAllTagsExcept(timeSeriesTagsToGroup(tags), ['job']) AS group;
--! CANNOT_EXECUTE_PROMQL_QUERY at `timeSeriesThrowDuplicateSeriesIf(count() > 1, group)`
SELECT timeSeriesTagsToMap([('a', '1')], 'a', '2');
--! BAD_ARGUMENTS at `timeSeriesTagsToMap([('a', '1')], 'a', '2')`

-- The number of a group does not outlive its statement.
SELECT timeSeriesGroupToTags(1::UInt64);
--! BAD_ARGUMENTS at `timeSeriesGroupToTags(1::UInt64)`

-- The rate of a counter in a window is 0 at a reset, and where no time has passed.
SELECT nonNegativeDerivative(value, time) OVER w, nonNegativeDerivative(value, toDateTime64(time, 3), INTERVAL 1 MINUTE) OVER w FROM hits WINDOW w AS (ORDER BY time, value) ORDER BY time, value;
--> 0	0
--> 0.2	12
--> 0	0
--> 0	0
--> 0.8	48
--> 0	0
--> 0	0
SELECT nonNegativeDerivative(value, value) OVER () FROM hits;
--! BAD_ARGUMENTS at `nonNegativeDerivative(value, value) OVER ()`

-- A quantile of a histogram lies within its bucket, or at the last finite bound.
SELECT quantilesPrometheusHistogram(0.1, 0.5, 0.99)(bound, count), quantilePrometheusHistogramIf(bound, count, bound < 9) FROM values('bound Float64, count UInt64', (1, 4), (3, 12), (inf, 10), (inf, 6));
--> [0.4,2,3]	nan

-- Seasons and trend.
SELECT arrayMap(part -> arrayMap(x -> round(x, 2), part), seriesDecomposeSTL([1, 5, 2, 6, 3, 7, 4, 9], 2));
--> [[-1.77,1.75,-1.75,1.77,-1.71,1.69,-1.89,2.03],[2.77,3.26,3.75,4.24,4.76,5.41,6.08,6.77],[0.01,-0.01,0.01,-0.01,-0.05,-0.1,-0.19,0.2],[0.99,5.01,1.99,6.01,3.05,7.1,4.19,8.8]]
