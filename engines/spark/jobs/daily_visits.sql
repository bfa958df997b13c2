SELECT host, count(*) AS visits, max(status) AS worst_status, max(at) AS last_at
FROM visits
WHERE day = :day
GROUP BY host
