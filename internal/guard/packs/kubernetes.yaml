programs:
  - names: kubectl oc k kubecolor
    values: >-
      -n --namespace --context --cluster --kubeconfig --user -s --server --as --token -o --output -l --selector
      -f --filename -k --kustomize -c --container --grace-period --timeout --field-selector
  - {names: helm, values: -n --namespace --kube-context --kubeconfig -f --values --set -o}
rules:
  - id: kubernetes.delete-data
    verdict: ask
    reason: This deletes a namespace, a volume or a kind of resource, with all the data in it.
    safer: See what it holds with `--dry-run=server`, and back that up.
    match: kubectl delete ns|ns/*|namespace*|project*|pv|pv/*|pvc|pvc/*|persistentvolume*|crd|crds|crd/*|customresourcedefinition*
  - id: kubernetes.delete
    verdict: ask
    reason: This deletes resources that nothing makes again.
    safer: Save them with `kubectl get -o yaml`, or scale down instead.
    match: |
      kubectl delete !po|po/*|pod|pods|pod/*|pods/*|job|jobs|job/*
      kubectl delete --all|-A|--all-namespaces|--force|@unknown
      kubectl apply --prune|--force
      kubectl replace --force
      kubectl drain
      kubectl adm drain|prune
      microk8s|k3s|k0s kubectl delete
    unless: kubectl delete ns|ns/*|namespace*|project*|pv|pv/*|pvc|pvc/*|persistentvolume*|crd|crds|crd/*|customresourcedefinition*
  - id: kubernetes.releases
    verdict: ask
    reason: This removes a release or an application with its resources.
    safer: Run it with `--dry-run` first.
    match: |
      helm uninstall|delete|del|un
      helm upgrade|rollback --force|--force-replace
      helmfile destroy|delete
      argocd|argo|flux|kapp|skaffold|tkn|kn|istioctl|cilium|tanka|tk|devspace|garden|nomad|rancher|virtctl ... @delete|uninstall !repo|context|plugin
      argocd app sync --prune|--force|--replace
      tilt down
      kpt live destroy
      nomad ~stop -purge
  - id: kubernetes.clusters
    verdict: ask
    reason: This deletes or resets a cluster.
    safer: Back up its volumes and state first.
    match: |
      eksctl|kind|minikube|k3d|clusterctl|vcluster|rosa|openshift-install ... @delete !image|cache
      kops delete -y|--yes
      kubeadm|talosctl|k0s|k0sctl|microk8s|kubeone reset
      k3s-uninstall.sh|k3s-agent-uninstall.sh|rke2-uninstall.sh
