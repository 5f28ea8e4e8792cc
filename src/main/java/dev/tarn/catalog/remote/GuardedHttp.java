package dev.tarn.catalog.remote;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.impl.DefaultHttpRequestRetryStrategy;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpResponse;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.HttpClientResponseHandler;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;

/**
 * Calls URLs that users have named. It connects only to addresses that the guard allows, follows no
 * redirect, and limits the time of a call and the size of its reply.
 */
public final class GuardedHttp implements AutoCloseable {
  private static final Http1Config HEADER_LIMITS =
      Http1Config.custom().setMaxLineLength(16 << 10).setMaxHeaderCount(200).build();

  private final AddressGuard guard;
  private final CloseableHttpClient http;

  public GuardedHttp(AddressGuard guard) {
    this.guard = guard;
    var resolver =
        new SystemDefaultDnsResolver() {
          @Override
          public List<InetSocketAddress> resolve(String host, int port)
              throws UnknownHostException {
            return guard.resolve(AddressGuard.host(host, port)).stream()
                .map(address -> new InetSocketAddress(address, port))
                .toList();
          }
        };
    // The pool is unlimited. Callers limit their own concurrency, and a shared limit would let one
    // slow host block the others.
    http =
        HttpClients.custom()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .setDnsResolver(resolver)
                    .setConnectionFactory(
                        ManagedHttpClientConnectionFactory.builder()
                            .http1Config(HEADER_LIMITS)
                            .build())
                    .setMaxConnTotal(Integer.MAX_VALUE)
                    .setMaxConnPerRoute(Integer.MAX_VALUE)
                    .setDefaultConnectionConfig(
                        ConnectionConfig.custom().setConnectTimeout(5, TimeUnit.SECONDS).build())
                    .build())
            .evictIdleConnections(TimeValue.ofSeconds(30))
            .disableRedirectHandling()
            .disableCookieManagement()
            .setRetryStrategy(
                new DefaultHttpRequestRetryStrategy(1, TimeValue.ZERO_MILLISECONDS) {
                  // Only a stale connection is retried here. The caller decides whether to retry on
                  // a status.
                  @Override
                  public boolean retryRequest(
                      HttpResponse response, int attempt, HttpContext context) {
                    return false;
                  }
                })
            .setUserAgent("tarn")
            .build();
  }

  /**
   * Makes a call, which is cancelled if it takes longer than the limit. A socket timeout would
   * never end a reply that arrives a byte at a time.
   *
   * @throws BadRequestException if the guard refuses the address
   */
  public <T> T execute(HttpUriRequestBase call, Duration limit, HttpClientResponseHandler<T> reader)
      throws IOException {
    CompletableFuture<Boolean> inTime =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, limit.toSeconds(), TimeUnit.SECONDS);
    var unused = inTime.thenApply(done -> done || call.cancel());
    try {
      guard.checkScheme(call.getUri());
      return http.execute(call, reader);
    } catch (URISyntaxException e) {
      throw new IOException("The URL is malformed", e);
    } finally {
      inTime.complete(true);
    }
  }

  /** The body of a reply; empty if it is over the limit, which ends the call. */
  public static Optional<byte[]> body(
      HttpUriRequestBase call, ClassicHttpResponse response, int limit) throws IOException {
    byte[] body =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(limit + 1);
    if (body.length > limit) {
      // Closing the reply would read it to its end.
      call.cancel();
      return Optional.empty();
    }
    return Optional.of(body);
  }

  @Override
  public void close() throws IOException {
    http.close();
  }
}
