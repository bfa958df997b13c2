"""Writes a made-up web log, the same on every run, as a headerless TSV and as Parquet: generate.py ROWS TSV PARQUET."""

import sys

import duckdb

LOG = """
create macro draw(i, salt, n) as (hash(i * 32 + salt) % n)::bigint;
create macro pick(i, salt, items) as items[1 + draw(i, salt, len(items))];
create view log as select
    draw(i, 0, 1000000) as user_id,
    strftime(timestamp '2027-01-31' - to_seconds(draw(i, 1, 90 * 86400)), '%Y-%m-%dT%H:%M:%SZ') as timestamp,
    'h' || draw(i, 2, 500) || if(draw(i, 3, 50) = 0, '.crawl.example', '.example') as host,
    if(draw(i, 4, 3) = 0, null, 'https://search.example/?q=' || draw(i, 5, 100000)) as referer,
    if(draw(i, 6, 50) = 0, '66.249', (1 + draw(i, 7, 222)) || '.' || draw(i, 8, 256))
        || '.' || draw(i, 9, 256) || '.' || draw(i, 10, 256) as remote_addr,
    pick(i, 11, [
        'Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/',
        'Mozilla/5.0 (Windows NT 10.0) AppleWebKit/537.36 Safari/537.36 Chrome/',
        'Mozilla/5.0 (Linux; Android 16) AppleWebKit/537.36 Mobile Safari/537.36 Chrome/',
        'Mozilla/5.0 (Macintosh) AppleWebKit/537.36 Safari/537.36 Chrome/',
        'Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Safari/604.1 Version/',
        'Mozilla/5.0 (Windows NT 10.0) Chrome/141.0 Safari/537.36 Edg/',
        'Mozilla/5.0 (compatible) ExampleBot/',
        'curl/'
    ]) || (100 + draw(i, 12, 50)) || '.' || draw(i, 13, 10) as user_agent,
    if(draw(i, 14, 2) = 0, null, 'id=' || draw(i, 15, 1000000000)) as cookie,
    pick(i, 16, ['keep-alive', 'close']) as connection,
    pick(i, 17, ['gzip, br', 'gzip', 'identity']) as accept_encoding,
    pick(i, 18, ['en-US', 'de-DE', 'pt-BR', 'ja-JP']) as accept_language
from range(getvariable('rows')) rows(i)
"""

rows, tsv, parquet = sys.argv[1:]
database = duckdb.connect()
database.execute("set enable_progress_bar = false; set variable rows = ?", [int(rows)])
database.execute(LOG)
database.table("log").write_parquet(parquet)
database.read_parquet(parquet).write_csv(tsv, sep="\t", header=False)
