programs:
  - {names: redis-cli valkey-cli keydb-cli iredis, speaks: lines, values: -h -p -a -n -u -s -r -i --user --pass --pattern}
  - {names: mongosh mongo, speaks: code, values: --eval -h --host -u -p}
  - {names: nc ncat netcat telnet, speaks: lines}
  - {names: influx, speaks: sql}
  - {names: hbase, speaks: lines}
  - {names: etcdctl, values: --endpoints}
rules:
  - id: stores.redis
    verdict: ask
    reason: This deletes many keys at once, or stops the server without saving.
    safer: Look with SCAN, and delete keys by name.
    match: |
      redis-cli flushall|flushdb|shutdown|swapdb|ft.dropindex|ft.drop|graph.delete
      redis-cli del|unlink ~@unknown
      redis-cli script|function flush
      redis-cli cluster reset|flushslots|forget
      redis-cli debug segfault|crash*|reload
      redis-cli config set dir|dbfilename
      redis-cli replicaof|slaveof !no
      redis-cli eval ~*flushall*|*flushdb*|*call*keys*del*|*del*call*keys*
      flushall|flushdb|memcflush|memflush
      nc flushall|flushdb|flush_all
      <call> flushall|flushdb|flush_all
  - id: stores.mongodb
    verdict: ask
    reason: This deletes a database, a collection or all its documents.
    safer: Run mongodump first, or give a filter.
    match: |
      <call> dropdatabase|drop_database|dropcollection|drop_collection|drop_all|drop_table|droptable
      <call> deletemany|delete_many {}|()
      <mongo> drop|dropuser|dropallusers|dropallroles|dropindexes|shutdownserver
      <mongo> remove|updatemany {}*|()
      <mongo> runcommand|admincommand {drop*
      mongorestore|mongoimport --drop
      atlas|mongocli ... @delete
  - id: stores.queues
    verdict: ask
    reason: This deletes a topic or a queue, its messages, or the readers' place in it.
    safer: Check that it is drained and unused.
    match: |
      kafka-topics*|kafka-consumer-groups*|kafka-share-groups* --delete|--delete-offsets
      kafka-consumer-groups* --reset-offsets --execute
      kafka-delete-records* --offset-json-file
      kafka-storage* format
      kafka-acls* --remove
      kafka-configs* --delete-config
      rpk|confluent|kafkactl|kaf|kcl|pulsar-admin|pulsarctl|nats|nsc|rabbitmqadmin|temporal|tctl ... @delete|rmm|trim-prefix|clear-backlog
      rabbitmqctl reset|force_reset|purge_queue|delete_*|forget_cluster_node|clear_policy
      celery ... purge
      rq empty
      activemq|artemis ... purge|delete
  - id: stores.other
    verdict: ask
    reason: This deletes an index, a bucket or a range of keys.
    safer: Take a snapshot first.
    match: |
      etcdctl del --prefix|--from-key
      etcdctl member remove
      consul kv delete -recurse
      zkcli* ~deleteall|rmr
      hbase ~drop|drop_all|drop_namespace|truncate|truncate_preserve
      influx|influxdb3|couchbase-cli|algolia|meilisearch|typesense|solr|opensearch-cli|curator_cli|ecctl|fauna|neo4j-admin|pinecone ... @delete|clear|delete_*|*-delete|*-flush
      neo4j-admin ~load|import|restore --overwrite-destination|--force
      <call> delete_index|deleteindex|deletealldocuments|delete_all_documents|clearobjects|delete_collection
      <call> delete_bucket|deletebucket|delete_table|delete_db_instance|terminate_instances|delete_stack
