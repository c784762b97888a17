programs:
  - names: docker podman nerdctl finch
    values: -H --host --context --config --log-level --file -p --project-name --project-directory --profile --env-file --filter --format
  - {names: docker-compose podman-compose, values: -f --file -p --project-name --project-directory --profile --env-file}
rules:
  - id: containers.volumes
    verdict: ask
    reason: This deletes volumes and the data in them.
    safer: Leave the volumes, or copy their data out first.
    match: |
      docker volume rm|remove|prune
      docker compose down|rm -v|--volumes
      docker-compose down|rm -v|--volumes
      docker rm -v|--volumes
      docker container rm|remove -v|--volumes
  - id: containers.prune
    verdict: ask
    reason: This deletes containers or images in bulk, other projects' too.
    safer: Remove them by name.
    match: |
      docker system prune|reset
      docker container|pod prune
      docker image prune -a|--all
      docker rm|rmi -a|--all|@unknown
      docker container|image|pod rm|remove -a|--all|@unknown
      docker compose down --rmi=all
      docker-compose down --rmi=all
      crictl rm|rmi|rmp -a|--all
  - id: containers.services
    verdict: ask
    reason: This deletes a running service or a virtual machine with its disks.
    safer: Stop it instead.
    match: |
      docker stack|service|secret|node|machine rm|remove|down|reset
      docker swarm leave -f|--force
      vagrant destroy
      virsh undefine|destroy|vol-delete|vol-wipe|pool-delete|snapshot-delete|snapshot-revert
      vboxmanage unregistervm|closemedium --delete*
      lxc|incus|multipass|colima|limactl|orb|docker-machine|qm|pct|govc ... @delete|*.destroy !alias|remote
      lxc-destroy|remove-vm
