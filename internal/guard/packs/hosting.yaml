programs:
  - {names: fly flyctl, speaks: sql, queries: -C --command, values: -a --app -c --config}
  - {names: heroku, speaks: sql, queries: -c --command, values: -a --app -r --remote}
  - {names: wrangler, speaks: sql, queries: --command, values: -c --config -e --env}
  - {names: nsupdate, speaks: lines}
  - {names: vercel vc}
  - {names: netlify ntl netlify-cli}
  - {names: firebase firebase-tools}
rules:
  - id: hosting.delete
    verdict: ask
    reason: This deletes a hosted app, or its data, domain or settings.
    safer: Export its data and settings first, or scale it to zero.
    match: |
      fly|vercel|netlify|railway|render|wrangler|firebase|heroku|dokku|modal|kamal|koyeb|deployctl|eas|convex|surge|caprover|upsun|platform|terminus|northflank|coolify ... @delete !alias|plugins:*|git:*
      heroku pg:reset|pg:backups:restore|pg:copy|pg:push|config:unset|domains:clear
      heroku pg:backups restore
      fly|supabase secrets unset
      netlify env:unset
      railway down
      firebase hosting:disable|functions:secrets:destroy|database:set
      modal dict|queue clear
      modal app stop
      convex import --replace|--replace-all
      eb terminate
    unless: |
      firebase deploy
      railway run
  - id: hosting.dns
    verdict: ask
    reason: This deletes DNS zones or records, or a CDN's or gateway's configuration.
    safer: Export the zone or the configuration first.
    match: |
      flarectl|cloudflared|cli53|dnsimple|fastly|akamai|pdnsutil|apigeecli|kongctl ... @delete|rrdelete|rrpurge|clear-zone
      nsupdate update delete|del
      deck ~reset
