/* A deployment file of each kind, for its test and as seeds for fuzzing. */
#ifndef TEST_DEPLOYMENT_EXAMPLES_H
#define TEST_DEPLOYMENT_EXAMPLES_H

#define SERVICE "apiVersion: v1\nkind: Service\nmetadata:\n  name: api\n"
#define POD \
	"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api}\nspec:\n template:\n  spec:\n"

static const struct {
	const char *file, *text, *expected;
} deployment_examples[] = {
	{ "Dockerfile",
	  "FROM debian:12 AS build\nUSER nobody\nFROM debian:12\nEXPOSE 80\nCMD [\"app\"]\n",
	  "unknown; 3 confirmed The image runs as root" },
	{ "Dockerfile",
	  "from alpine as base\nuser app\nFROM base\nRUN a \\\n # c\n USER root\nCMD app\n",
	  "unknown" },
	{ "api.Dockerfile", "FROM acme/base\nCMD app\n",
	  "unknown; 1 ambiguous The image runs as root" },
	{ "Dockerfile", "FROM alpine\nUSER 0:0\nENTRYPOINT [\"/sbin/su-exec\", \"app\"]\n",
	  "unknown; 2 rejected The image runs as root" },
	{ "Dockerfile", "FROM debian\nRUN apt-get update\n", "unknown" },
	{ "compose.yaml", "services:\n  web:\n    ports: [\"${PORT:-80}:80\"]\n", "public" },
	{ "compose.yaml",
	  "services:\n  web:\n    ports:\n    - 127.0.0.1:80:80\n    - '[::1]:81:81'\n    - {target: 1, host_ip: 10.0.0.1}\n",
	  "internal" },
	{ "compose.yaml", "services:\n  web:\n    ports: [\"${HOST}:80:80\"]\n  db: {image: x}\n",
	  "unknown" },
	{ "docker-compose.dev.yml", "services:\n  web:\n    ports: [80]\n", "unknown" },
	{ "docker-compose.yml",
	  "x-all: &all {privileged: true}\nservices:\n  db:\n    <<: *all\n    privileged: false\n    ports: [15432:5432]\n"
	  "  agent:\n    <<: *all\n    pid: host\n    cap_add: [CHOWN, SYS_ADMIN]\n    volumes: [./etc:/etc, /var/run/docker.sock:/s]\n",
	  "unknown; 6 confirmed Service db opens the port of PostgreSQL to every network; "
	  "9 confirmed Service agent shares the host's pid namespace; 10 confirmed Service agent is given the capability SYS_ADMIN; "
	  "11 confirmed Service agent mounts the host's /var/run/docker.sock; 1 confirmed Service agent runs as a privileged container" },
	{ "k8s/a.yaml", SERVICE "spec: {ports: [{port: 80}]}\n", "internal" },
	{ "k8s/a.yaml", SERVICE "spec: {type: LoadBalancer, ports: [{port: 80}]}\n", "public" },
	{ "k8s/a.yaml",
	  SERVICE
	  "  annotations: {networking.gke.io/load-balancer-type: Internal}\nspec: {type: LoadBalancer}\n",
	  "internal" },
	{ "k8s/a.yaml", SERVICE "spec: {}\n---\napiVersion: v1\nkind: Ingress\n", "public" },
	{ "k8s/a.yaml",
	  SERVICE
	  "spec: {type: LoadBalancer, ports: [{port: 6379}], loadBalancerSourceRanges: [10.0.0.0/8]}\n",
	  "internal; 5 rejected Service api opens the port of Redis to every network" },
	{ "k8s/a.yaml",
	  POD
	  "   hostNetwork: true\n   securityContext: {runAsUser: 0}\n   containers:\n   - name: a\n     securityContext: {runAsUser: 9}\n   - name: b\n",
	  "unknown; 7 confirmed Deployment api shares the host's network namespace; 8 confirmed Container b of Deployment api runs as root" },
	{ "chart/templates/a.yaml",
	  POD
	  "   containers:\n   - name: {{ .Name }}\n     {{- if .Values.debug }}\n     securityContext: {privileged: true}\n     {{- end }}\n",
	  "unknown; 10 ambiguous Container $value of Deployment api runs as a privileged container" },
	{ "app.service", "[Service]\nUser=root\nExecStart=/bin/app --listen=0.0.0.0:80\n",
	  "public; 2 confirmed app.service runs as root" },
	{ "app.service", "[Service]\nExecStart=/bin/app --db 127.0.0.1:5\n",
	  "unknown; 1 ambiguous app.service runs as root" },
	{ "app.service",
	  "[Service]\nProtectSystem=strict\nCapabilityBoundingSet=CAP_NET_BIND_SERVICE\n",
	  "unknown; 1 rejected app.service runs as root" },
	{ "app.service", "[Service]\nDynamicUser=yes\nExecStart=/bin/app --bind 127.0.0.1\n",
	  "internal" },
	{ "app.socket", "[Socket]\nListenStream=8080\n", "public" },
	{ "app.socket", "[Socket]\nListenStream=%t/app\n", "internal" },
	{ "app.socket",
	  "[Socket]\nListenStream=8080\nIPAddressDeny=any\nIPAddressAllow=localhost\n",
	  "internal" },
	{ "nginx.conf",
	  "http { server { listen 443 ssl; location / { proxy_pass http://${APP}; } } }",
	  "public" },
	{ "nginx.conf",
	  "server { # listen 80;\n listen 127.0.0.1:80;\n location / { fastcgi_pass app; } }",
	  "internal" },
	{ "nginx.conf",
	  "server { location /s { root /s; } location / { allow 10.0.0.0/8; deny all; proxy_pass app; } }",
	  "internal" },
	{ "site.conf", "<VirtualHost *:80>\nProxyPass / http://app/\n</VirtualHost>\n", "public" },
	{ "haproxy.cfg", "frontend f\n  bind 192.168.0.1:80\n", "internal" },
	{ "Caddyfile", "{\n admin off\n}\nshop.test {\n reverse_proxy app\n}\n", "public" },
	{ "envoy.yaml",
	  "static_resources:\n listeners:\n - address: {socket_address: {address: '::', port_value: 80}}\n",
	  "public" },
};

#endif
