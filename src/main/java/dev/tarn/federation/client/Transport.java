package dev.tarn.federation.client;

import static dev.tarn.federation.client.RemoteException.Cause.UNAVAILABLE;
import static dev.tarn.federation.client.RemoteException.Cause.UNREADABLE;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import dev.tarn.catalog.remote.AddressGuard;
import dev.tarn.storage.Text;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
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
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.apache.hc.core5.util.TimeValue;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.HTTPRequest;

/**
 * Sends Iceberg's requests to remotes. Iceberg's own transport resolves names itself, follows
 * redirects, and reads a reply of any size for any length of time; this one does none of that.
 */
public final class Transport implements AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
  private static final int MAX_REPLY_BYTES =
      (int) Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  private final AddressGuard guard;
  private final CloseableHttpClient http;

  public Transport(AddressGuard guard) {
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
    // The pool is unlimited. Each catalog's concurrency is limited already, and a shared limit
    // would let one slow remote block the others.
    http =
        HttpClients.custom()
            .setConnectionManager(
                PoolingHttpClientConnectionManagerBuilder.create()
                    .setDnsResolver(resolver)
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
                      org.apache.hc.core5.http.HttpResponse response,
                      int attempt,
                      org.apache.hc.core5.http.protocol.HttpContext context) {
                    return false;
                  }
                })
            .setUserAgent("tarn")
            .build();
  }

  /** Sends a request. The remote's base URI is used only in error messages. */
  Answer send(URI remote, HTTPRequest request) {
    HttpUriRequestBase call = new HttpUriRequestBase(request.method().name(), request.requestUri());
    request.headers().entries().forEach(header -> call.addHeader(header.name(), header.value()));
    if (request.encodedBody() != null) {
      call.setEntity(new StringEntity(request.encodedBody()));
    }
    // This limits the whole call. A socket timeout would never end a reply that arrives a byte at a
    // time.
    CompletableFuture<Boolean> inTime =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(false, TIME_LIMIT.toSeconds(), TimeUnit.SECONDS);
    var unused = inTime.thenApply(done -> done || call.cancel());
    try {
      guard.checkScheme(request.requestUri());
      return http.execute(call, response -> read(remote, call, response));
    } catch (BadRequestException forbidden) {
      throw new RemoteException(UNREADABLE, remote, "is not allowed. " + forbidden.getMessage());
    } catch (IOException | IllegalStateException e) {
      throw new RemoteException(
          UNAVAILABLE,
          remote,
          call.isCancelled()
              ? "did not answer within " + TIME_LIMIT.toSeconds() + " seconds."
              : "cannot be reached: "
                  + (e instanceof UnknownHostException
                      ? "there is no such host"
                      : Text.quote(String.valueOf(Throwables.getRootCause(e).getMessage())))
                  + ".");
    } finally {
      inTime.complete(true);
    }
  }

  private static Answer read(URI remote, HttpUriRequestBase call, ClassicHttpResponse response)
      throws IOException {
    byte[] body =
        response.getEntity() == null
            ? new byte[0]
            : response.getEntity().getContent().readNBytes(MAX_REPLY_BYTES + 1);
    if (body.length > MAX_REPLY_BYTES) {
      // Cancel the call, because closing the reply would read it to its end.
      call.cancel();
      throw new RemoteException(
          UNREADABLE, remote, "sent a reply of over " + MAX_REPLY_BYTES + " bytes.");
    }
    return new Answer(
        response.getCode(),
        body,
        Optional.ofNullable(response.getFirstHeader("Retry-After"))
            .map(header -> Ints.tryParse(header.getValue()))
            .map(Duration::ofSeconds));
  }

  @Override
  public void close() throws IOException {
    http.close();
  }
}
