-- Unlike ClickHouse, which has no charts.
SET output_format_chart_width = 60;

-- A column of categories gives each its line.
SELECT toDate('2024-01-01') + toIntervalMonth(intDiv(number, 2)) AS month, ['north', 'south'][number % 2 + 1] AS side,
    100 + number * (number % 2 * 9 + 2) AS trips FROM numbers(24) FORMAT Chart;
--> trips
--> 400 ┤
-->     │
--> 350 ┤                                                    ⣀⡠⠤
-->     │                                              ⢀⣀⠤▲⠊⠉
--> 300 ┤                                        ⢀⣀⠤⠔⠒⠉⠁
-->     │                                   ⣀⡠⠤⠒▲⠁
--> 250 ┤                             ▲⡠⠤⠔⠚⠉
-->     │                        ⣀⠤⠔⠒⠉
--> 200 ┤                  ⣀▲⠤⠒⠊⠉
-->     │            ⢀⣀⠤⠔⠒⠉
--> 150 ┤       ⣀⡠⠤▲⠉⠁                                     ⢀⣀⣀⣀⣀
-->     │ ⢀⣀⠤⠒⠊⠉            ●⣀⣀⣀⣀⣀⣀⣀⠤⠤●⠤⠤⠤⠤⠤⠒⠒⠒⠒●⠒⠒⠊⠉⠉⠉⠉⠉⠉●⠁
--> 100 ┤▲⠥⠤⠤⠒⠒⠒⠒⠒⠒●⠊⠉⠉⠉⠉⠉⠉⠉⠁
-->     └┬────────────────────────────┬─────────────────────────
-->      2024-01-01              2024-07-01
-->                               month
-->   ● north  ▲ south

SELECT * FROM VALUES('shop String, season Nullable(String), amount Int8', ('mill', 'spring', 7), ('harbour', 'spring', 10), ('mill', NULL, -2)) FORMAT Chart;
-->      shop          amount
-->    mill ●         │██████████████████████████▎ 7
-->         ▲ ████████│ -2
--> harbour ●         │█████████████████████████████████████▌ 10
-->           ────────┴─────────────────────────────────────
-->           -2                                          10
-->   ● spring  ▲ NULL

-- Points above each other are not joined.
SELECT number % 5 / 10 AS x, number / 4 AS y FROM numbers(15) FORMAT Chart;
--> y
--> 4 ┤
-->   │
-->   │                                          ⢀             ⠈
--> 3 ┤                            ⠠
-->   │              ⠂
-->   │⠁                                                       ⢀
--> 2 ┤                                          ⠠
-->   │                            ⠐
-->   │⡀             ⠁
--> 1 ┤                                                        ⠠
-->   │                                          ⠐
-->   │              ⡀             ⠈
--> 0 ┤⠄
-->   └┬───────────────────────────┬───────────────────────────┬
-->    0                          0.2                        0.4
-->                                x

SELECT toDateTime('2024-03-30 19:20:00', 'Europe/Berlin') + number * 3600 AS time, number % 2 AS state FROM numbers(16) FORMAT Chart;
--> state
--> 1 ┤   ⢀⡄      ⣠       ⡄      ⢠       ⡄      ⢠       ⡄      ⢠
-->   │   ⢸⡇      ⣿      ⢸⡇      ⣿      ⢰⡇      ⡾⡀     ⢠⢇      ⡜
-->   │   ⡜⢣     ⢀⠏⡆     ⡸⢱      ⡇⡇     ⢸⢸      ⡇⡇     ⢸⢸      ⡇
-->   │   ⡇⢸     ⢸ ⡇     ⡇⢸     ⢸ ⡇     ⡇⠸⡀    ⢰⠁⢇     ⡎⠘⡄    ⢠⠃
-->   │  ⢠⠃⠈⡆    ⡜ ⢱    ⢀⠇ ⡇    ⡸ ⢸     ⡇ ⡇    ⢸ ⢸     ⡇ ⡇    ⢸
-->   │  ⢸  ⡇    ⡇ ⢸    ⢸  ⡇    ⡇ ⠸⡀   ⢸  ⢇    ⡇ ⠘⡄   ⢰⠁ ⢣    ⡎
-->   │  ⡎  ⢱   ⢠⠃  ⡇   ⡜  ⢸   ⢀⠇  ⡇   ⡸  ⢸    ⡇  ⡇   ⢸  ⢸    ⡇
-->   │  ⡇  ⢸   ⢸   ⢇   ⡇  ⠸⡀  ⢸   ⢣   ⡇  ⠘⡄  ⢸   ⢣   ⡇  ⠈⡆  ⢰⠁
-->   │ ⢸    ⡇  ⡎   ⢸  ⢰⠁   ⡇  ⡜   ⢸  ⢠⠃   ⡇  ⡸   ⢸  ⢀⠇   ⡇  ⢸
-->   │ ⢸    ⢇  ⡇   ⠸⡀ ⢸    ⢣  ⡇   ⠘⡄ ⢸    ⢱  ⡇   ⠈⡆ ⢸    ⢸  ⡇
-->   │ ⡇    ⢸ ⢸     ⡇ ⡎    ⢸ ⢰⠁    ⡇ ⡜    ⢸ ⢠⠃    ⡇ ⡸    ⢸ ⢀⠇
-->   │⢀⠇    ⠸⡀⢸     ⢣ ⡇    ⠘⡄⢸     ⢱ ⡇    ⠈⡆⢸     ⢸ ⡇     ⡇⢸
-->   │⢸      ⡇⡇     ⢸⢸      ⡇⡎     ⢸⢰⠁     ⡇⡜     ⢸⢠⠃     ⢇⡸
-->   │⡸      ⢣⠇     ⠘⣼      ⢱⡇     ⠈⣾      ⢸⡇      ⣿      ⢸⡇
--> 0 ┤⠇      ⠸       ⠇      ⠸       ⠏      ⠸⠁      ⠟      ⠸⠃
-->   └─────────────────┬──────────────────┬────────────────────
-->                2024-03-31            06:00
-->                              time

SELECT number * number AS square FROM numbers(10) FORMAT Chart;
--> square from  rows
-->           0 │████████████████████████████████████████████ 3
-->           5 │██████████████▋ 1
-->          10 │ 0
-->          15 │██████████████▋ 1
-->          20 │ 0
-->          25 │██████████████▋ 1
-->          30 │ 0
-->          35 │██████████████▋ 1
-->          40 │ 0
-->          45 │██████████████▋ 1
-->          50 │ 0
-->          55 │ 0
-->          60 │██████████████▋ 1
-->          65 │ 0
-->          70 │ 0
-->          75 │ 0
-->          80 │██████████████▋ 1
-->             └────────────────────────────────────────────
-->             0                                           3

SELECT toString(number) AS name, 'kind ' || name AS kind, 1 AS n FROM numbers(10) FORMAT Chart;
--> name  n
-->  0 ● │███████████████████████████████████████████████████ 1
-->  1 ▲ │███████████████████████████████████████████████████ 1
-->  2 ■ │███████████████████████████████████████████████████ 1
-->  3 ◆ │███████████████████████████████████████████████████ 1
-->  4 ○ │███████████████████████████████████████████████████ 1
-->  5 △ │███████████████████████████████████████████████████ 1
-->  6 □ │███████████████████████████████████████████████████ 1
-->  7 ◇ │███████████████████████████████████████████████████ 1
-->      └───────────────────────────────────────────────────
-->      0                                                  1
-->   ● kind 0  ▲ kind 1  ■ kind 2  ◆ kind 3  ○ kind 4  △ kind 5
-->   □ kind 6  ◇ kind 7
--> 2 more series are not drawn

SELECT 1 AS x, nan AS y FORMAT Chart;
--> y has nothing to draw

SELECT arrayJoin([-1.7e308, 1.7e308]) AS x, if(x < 0, 0, 5e-324) AS y FORMAT Chart;
--> y
--> 5.00e-308 ┤
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->           │
-->         0 ┤ ⠠⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠤⠄
-->           └┬───────────────────────┬───────────────────────┬
-->            -1.80e308               0                1.80e308
-->                                    x

-- Ticks that lie close together have the digits that tell them apart.
SELECT toDateTime64(100, 3, 'UTC') + INTERVAL number * 50 MILLISECOND AS moment, 1e17 + number * 1e12 AS y FROM numbers(8) FORMAT Chart;
--> y
--> 1.00008e17 ┤
-->            │
-->            │                                      ⣀⠤⠒⠉
--> 1.00006e17 ┤                                  ⣀⠤⠒⠉
-->            │                              ⣀⠤⠒⠉
-->            │                          ⣀⠤⠒⠉
--> 1.00004e17 ┤                      ⢀⡠⠖⠉
-->            │                  ⢀⡠⠔⠊⠁
-->            │              ⢀⡠⠔⠊⠁
--> 1.00002e17 ┤          ⢀⡠⠔⠊⠁
-->            │      ⢀⡠⠔⠊⠁
-->            │  ⢀⡠⠔⠊⠁
--> 1.00000e17 ┤⠔⠊⠁
-->            └┬───────────────────────┬──────────────────────┬
-->             00:01:40.0         00:01:40.2         00:01:40.4
-->                                  moment
SELECT '<b>&' AS name, 3 AS n FORMAT SVG;
--> <svg xmlns="http://www.w3.org/2000/svg" width="900" height="110" viewBox="0 0 900 110" font-family="sans-serif" font-size="13">
--> <rect width="100%" height="100%" fill="white"/>
--> <text x="170.0" y="34.5" text-anchor="start">n</text>
--> <text x="162.0" y="34.5" text-anchor="end">name</text>
--> <path d="M170.0 50.0L170.0 70.0" stroke="gainsboro"/>
--> <text x="170.0" y="88.5" text-anchor="middle">0</text>
--> <path d="M261.7 50.0L261.7 70.0" stroke="gainsboro"/>
--> <text x="261.7" y="88.5" text-anchor="middle">0.5</text>
--> <path d="M353.3 50.0L353.3 70.0" stroke="gainsboro"/>
--> <text x="353.3" y="88.5" text-anchor="middle">1.0</text>
--> <path d="M445.0 50.0L445.0 70.0" stroke="gainsboro"/>
--> <text x="445.0" y="88.5" text-anchor="middle">1.5</text>
--> <path d="M536.7 50.0L536.7 70.0" stroke="gainsboro"/>
--> <text x="536.7" y="88.5" text-anchor="middle">2.0</text>
--> <path d="M628.3 50.0L628.3 70.0" stroke="gainsboro"/>
--> <text x="628.3" y="88.5" text-anchor="middle">2.5</text>
--> <path d="M720.0 50.0L720.0 70.0" stroke="gainsboro"/>
--> <text x="720.0" y="88.5" text-anchor="middle">3.0</text>
--> <text x="162.0" y="64.5" text-anchor="end">&lt;b&gt;&amp;</text>
--> <rect x="170.0" y="53.0" width="550.0" height="14" fill="#0072b2"/>
--> <text x="724.0" y="64.5" text-anchor="start">3</text>
--> </svg>
