programs:
  - {names: psql pgcli, speaks: sql, values: -c --command -h --host -p -U -d -f -v -o}
  - {names: mysql mariadb mycli mysqlsh, speaks: sql, values: -e --execute -h --host -u -P -D -S}
  - {names: sqlite3 sqlite litecli duckdb sqlite-utils, speaks: sql, values: -cmd -init -separator -newline}
  - {names: sqlcmd osql isql mssql-cli invoke-sqlcmd, speaks: sql, values: -Q -q -S -U -P -d -Query}
  - {names: clickhouse clickhouse-client clickhouse-local, speaks: sql, values: -q --query -h --host}
  - {names: cockroach, speaks: sql, values: -e --execute}
  - {names: cqlsh ycqlsh, speaks: sql, values: -e --execute}
  - {names: snow snowsql, speaks: sql, values: -q --query}
  - {names: bq, speaks: sql}
  - {names: sqlplus sqlcl usql ysqlsh trino presto beeline hive spark-sql impala-shell vsql db2 hdbsql crash dolt ksql, speaks: sql}
  - {names: cypher-shell, speaks: sql}
  - {names: mysqladmin mariadb-admin, values: -u -h -P -S}
  - {names: turso, speaks: sql}
  - {names: supabase, speaks: sql}
  - {names: prisma, speaks: sql}
  - {names: manage.py django-admin django, speaks: sql, queries: -c}
# A bare statement counts too: a terminal may have a client in the foreground.
rules:
  - id: sql.drop-database
    verdict: block
    reason: This deletes a whole database.
    safer: Dump it first, and let the user drop it.
    match: |
      <sql> drop database|schema|keyspace|catalog|owned|tablespace
      drop database|schema|keyspace
      db2 drop database|db
      dropdb|pg_dropcluster *
      mysqladmin ~drop
  - id: sql.drop
    verdict: ask
    reason: This deletes a table, a column or another object for good.
    safer: Rename it, and drop it once nothing misses it.
    match: |
      <sql> drop table|view|index|column|user|role|function|procedure|trigger|sequence|type|extension|domain|policy|partition|constraint|event|server
      <sql> drop materialized|external|foreign|dynamic|iceberg|transient|publication|subscription|dictionary|measurement|series|shard|retention|login
      <sql> drop warehouse|stage|pipe|stream|task|share|integration|model|package
      <sql> alter table ~drop !default|null|constraint|index|key|identity|expression
      <sql> alter table ~drop ~column|partition
      <sql> create or replace table|database|schema
      drop table|view|index
      dropuser *
      sqlite-utils drop-table|drop-view
  - id: sql.delete-all
    verdict: ask
    reason: This deletes or overwrites every row.
    safer: Add a WHERE clause, and count its rows first.
    match: |
      <sql> truncate table|only|database
      <sql> truncate * $
      <sql> truncate *.
      <sql> truncate * ,|cascade|restart|restrict|continue|.
      <sql> delete from * !where|limit
      <sql> delete * $
      <sql> delete * from * $
      <sql> update * set !where|limit
      <sql> update * * set !where|limit|to
      delete from * !where|limit
      truncate table
      rails runner|r ~*.delete_all*|*.destroy_all* !*where*
      <sql> insert overwrite
      <sql> alter table ~truncate
      <sql> match ~detach ~delete !where|{
      <sql> reset master|binary
      <sql> purge binary|master|recyclebin
  - id: sql.reset
    verdict: ask
    reason: This drops a database's tables, or undoes the migrations that made them.
    safer: Dump the database first, or add a migration.
    match: |
      npm|pnpm|yarn|bun|make|just ~db:reset|db:drop|db:wipe|db-reset|db-drop|drop-db|reset-db !-n
      prisma migrate reset
      prisma db push --force-reset|--accept-data-loss
      rails|rake ~db:drop*|db:reset*|db:purge*|db:schema:load*|db:structure:load|db:migrate:reset|db:truncate_all|db:seed:replant !*=test
      rails|rake ~db:migrate ~version=0
      artisan|sail ~migrate:fresh|migrate:reset|migrate:refresh|db:wipe !--env=test*|--pretend
      console|symfony ~doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load|d:d:d !--dump-sql|--append
      manage.py flush|reset_db|reset_schema
      manage.py migrate * zero !--plan|--fake
      alembic downgrade base !--sql
      flask db downgrade base
      mix ~ecto.drop|ecto.reset
      mix ecto.rollback --all
      sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all
      typeorm*|mikro-orm ~schema:drop|schema:fresh|migration:fresh
      knex migrate:rollback --all
      drizzle-kit drop
      drizzle-kit push* --force
      flyway ~clean
      liquibase ~drop-all|dropall
      mvn|mvnw|gradle|gradlew ~flyway:clean|flywayclean|liquibase:dropall
      dotnet ef database drop
      dotnet ef database update 0
      diesel|sqlx database|db reset|drop
      dbmate drop
      goose ~reset
      migrate ~drop
      migrate ~down -all
      atlas schema clean
      supabase db reset
      supabase migration down
      supabase stop --no-backup
      wp db reset|drop|clean
      wp site empty
      drush sql-drop|sql:drop
      pg_restore -c|--clean !-l|--list|-f|--file
      pg_resetwal|pg_resetxlog !-n|-V|--version
    unless: |
      rails|rake -T|--tasks|-D|--describe
      goose|migrate|flyway|liquibase create|help
  - id: sql.delete-service
    verdict: ask
    reason: This deletes a hosted database, or a dataset, table or branch of one.
    safer: Take a backup or a copy first.
    match: |
      bq rm|truncate
      bq load|query --replace
      turso|pscale|neon|neonctl|supabase|ccloud|xata|upstash|avn|tiger|databricks|cbt|snow ... @delete
      neon|neonctl branch|branches reset|restore
      cbt deletetable|deleteinstance|deleteallrows|deletefamily|deletecluster
      cockroach node decommission
      nodetool decommission|removenode|assassinate|clearsnapshot|truncatehints
      pgbackrest stanza-delete|expire
      barman|wal-g delete
    unless: supabase db diff
