FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /shortwire ./cmd/shortwire

FROM alpine:3
RUN apk add --no-cache ca-certificates tini \
    && adduser -D -H -u 10001 shortwire \
    && install -d -o shortwire -g shortwire -m 700 /var/lib/shortwire
COPY --from=build /shortwire /usr/local/bin/shortwire
USER 10001:10001
WORKDIR /var/lib/shortwire
VOLUME /var/lib/shortwire
EXPOSE 8080 9090 2775 7890 8801 8890
# Process 1 is immune to the SIGKILL by which a node that has lost its lease ends itself.
ENTRYPOINT ["/sbin/tini", "--", "shortwire"]
CMD ["serve", "--config", "/etc/shortwire/shortwire.yaml"]
