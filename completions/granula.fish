complete -c granula -s q -l query -d 'Statements to run; may be repeated' -r
complete -c granula -l queries-file -d 'Files of statements to run' -r -F
complete -c granula -l path -d 'Keep tables in this folder' -r -F
complete -c granula -s d -l database -d 'The current database' -r
complete -c granula -s F -l file -d 'Read this file as `table`, not standard input' -r
complete -c granula -s S -l structure -d 'The columns of `table`: \'id UInt32, name String\'' -r
complete -c granula -s N -l table -d 'The name of the input table' -r
complete -c granula -l input-format -d 'The format of input' -r
complete -c granula -s f -l format -d 'The format of input and output' -r
complete -c granula -l output-format -d 'The format of output' -r
complete -c granula -l memory-usage -d 'After each statement, print the peak memory of the process on stderr' -r -f -a "none\t''
default\t'In bytes'
readable\t''"
complete -c granula -l progress -d 'Show how far each statement has come' -r -f -a "tty\t''
err\t''
on\t''
1\t''
off\t''
0\t''"
complete -c granula -l pager -d 'Show results in this program, as in \'less -RS\'' -r
complete -c granula -l startup-file -d 'The SQL that the shell runs first [default: ~/.config/granula/startup.sql]' -r -F
complete -c granula -l history-file -d 'Where inputs are remembered [default: ~/.local/state/granula/history]' -r -F
complete -c granula -l prompt -d 'The prompt, in which {database} stands for the current one' -r
complete -c granula -l highlight -d 'Whether input is coloured' -r -f -a "true\t''
false\t''"
complete -c granula -l listen-host -d 'The address to listen on; any but loopback needs GRANULA_PASSWORD [default: 127.0.0.1 and ::1]' -r
complete -c granula -l tcp-port -d 'The port of the native protocol [default: 9000, or 9440 with TLS]' -r
complete -c granula -l http-port -d 'The port of HTTP [default: 8123, or 8443 with TLS]' -r
complete -c granula -l certificate -d 'A certificate in PEM, with which both ports speak TLS' -r -F
complete -c granula -l private-key -d 'The key of that certificate, in PEM' -r -F
complete -c granula -l user-files-path -d 'The only folder whose files clients may use [default: user_files in the folder of tables]' -r -F
complete -c granula -l allow-host -d 'A host that the queries of clients may connect to; may be repeated' -r
complete -c granula -l max-connections -d 'The most connections at once' -r
complete -c granula -l max-concurrent-queries -d 'The most queries at once' -r
complete -c granula -l idle-timeout -d 'How long a client may be silent, or leave its result unread' -r
complete -c granula -l drain-timeout -d 'How long running queries get to end after SIGTERM' -r
complete -c granula -l host -d 'The server to connect to; also -h [default: CLICKHOUSE_HOST, or localhost]' -r
complete -c granula -l port -d 'Its native port [default: 9000, or 9440 with --secure]' -r
complete -c granula -s u -l user -d 'Who to be there [default: CLICKHOUSE_USER, or default]' -r
complete -c granula -l password -d 'The user\'s password; without a value it is asked for [default: CLICKHOUSE_PASSWORD]' -r
complete -c granula -l copy -d 'Write out all of `table`, to convert it'
complete -c granula -s E -l vertical -d 'Print each column on a line of its own'
complete -c granula -s t -l time -d 'Print each statement\'s seconds on stderr'
complete -c granula -l echo -d 'Print each statement before its result'
complete -c granula -l ignore-error -d 'Go on after a statement fails'
complete -c granula -l interactive -d 'Open the shell after the statements have run'
complete -c granula -l csv -d 'Short for --output-format CSVWithNames'
complete -c granula -l json -d 'Short for --output-format JSONEachRow'
complete -c granula -l markdown -d 'Short for --output-format Markdown'
complete -c granula -s h -l help -d 'Print this; `man granula` has further flags'
complete -c granula -s m -l multiline -d 'Send input only once it ends in `;`'
complete -c granula -s A -l disable-suggestion -d 'Complete nothing on Tab'
complete -c granula -s n -l multiquery -d 'Accepted for clickhouse-local\'s scripts; has no effect'
complete -c granula -l stacktrace -d 'Accepted for clickhouse-local\'s scripts; has no effect'
complete -c granula -l no-system-tables -d 'Accepted for clickhouse-local\'s scripts; has no effect'
complete -c granula -s s -l secure -d 'Connect with TLS'
complete -c granula -l ask-password -d 'Ask for the password'
complete -c granula -s V -l version -d 'Print version'
