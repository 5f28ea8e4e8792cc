package dev.tarn.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Ascii;
import com.standardwebhooks.Webhook;
import com.standardwebhooks.exceptions.WebhookVerificationException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Receives webhooks on loopback, with an endpoint for each. It takes only what the Standard
 * Webhooks library verifies.
 */
public final class Receiver implements AutoCloseable {
  /** The one that {@link TestServer#shared} may call. */
  public static final Receiver SHARED = Scratch.closeAtExit(new Receiver());

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Endpoint> endpoints = new ConcurrentHashMap<>();
  private HttpServer http;
  private final int port;

  public Receiver() {
    listen(0);
    port = http.getAddress().getPort();
  }

  private void listen(int on) {
    http =
        Scratch.unchecked(
            () ->
                HttpServer.create(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), on), 100));
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            endpoints.get(exchange.getRequestURI().getPath()).receive(exchange);
          }
        });
    http.setExecutor(threads);
    http.start();
  }

  /** The flag that lets a server call it. */
  public String allowance() {
    return "--federation-allow-host=127.0.0.1:" + port;
  }

  public Endpoint newEndpoint() {
    String path = "/" + Scratch.unique("hook") + "/";
    endpoints.put(path, new Endpoint("http://127.0.0.1:" + port + path));
    return endpoints.get(path);
  }

  public void goDown() {
    http.stop(0);
  }

  public void comeBack() {
    listen(port);
  }

  @Override
  public void close() {
    goDown();
    threads.shutdownNow();
  }

  /** One webhook's URL, and what has arrived there. */
  public static final class Endpoint {
    public final String url;
    public final AtomicInteger calls = new AtomicInteger();
    public final BlockingQueue<JsonNode> events = new LinkedBlockingQueue<>();
    public volatile String secret = "whsec_" + "A".repeat(32);

    /** If set, it answers in place of the verifier. */
    public volatile HttpHandler fault;

    private Endpoint(String url) {
      this.url = url;
    }

    /** Creates a webhook to here, and returns its API. */
    public Api subscribe(Lake lake, String... namespace) {
      Api.Response created =
          lake.tarn().post("/webhooks", Map.of("url", url, "namespace", namespace)).ok();
      secret = created.at("/secret");
      return lake.tarn().under("/webhooks/" + created.at("/id"));
    }

    /** The type and subject of each event so far. */
    public List<String> seen() {
      return events.stream()
          .map(event -> event.get("type").asText() + " " + event.get("subject").asText())
          .toList();
    }

    private void receive(HttpExchange exchange) throws IOException {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      HttpHandler instead = fault;
      calls.incrementAndGet();
      if (instead != null) {
        instead.handle(exchange);
      } else {
        exchange.sendResponseHeaders(verify(exchange.getRequestHeaders(), body), -1);
      }
    }

    private int verify(Map<String, List<String>> sent, String body) throws IOException {
      Map<String, List<String>> headers = new HashMap<>();
      sent.forEach((name, values) -> headers.put(Ascii.toLowerCase(name), values));
      try {
        Scratch.unchecked(() -> new Webhook(secret)).verify(body, headers);
      } catch (WebhookVerificationException forged) {
        return 401;
      }
      JsonNode event = Api.JSON.readTree(body);
      if (!headers.get("content-type").get(0).startsWith("application/cloudevents+json")
          || !headers.get("webhook-id").equals(List.of(event.get("id").asText()))) {
        return 400;
      }
      events.add(event);
      return 204;
    }
  }
}
