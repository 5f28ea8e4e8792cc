package dev.tarn.testing.google;

import dev.tarn.testing.google.FakeGoogle.Interception;
import dev.tarn.testing.google.FakeGoogle.Interceptor;
import dev.tarn.testing.google.FakeGoogle.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** The settings with which a test makes the double slow, broken or short-lived. */
final class Knobs {
  private static final Duration DEFAULT_TOKEN_LIFETIME = Duration.ofHours(1);

  private final Map<Service, Integer> failures = new ConcurrentHashMap<>();
  private final List<Interceptor> interceptors = new CopyOnWriteArrayList<>();
  private volatile Duration tokenLifetime = DEFAULT_TOKEN_LIFETIME;
  private volatile Duration storageLatency = Duration.ZERO;
  private volatile boolean omitExpiresIn;

  Duration tokenLifetime() {
    return tokenLifetime;
  }

  void setTokenLifetime(Duration lifetime) {
    tokenLifetime = lifetime;
  }

  Duration storageLatency() {
    return storageLatency;
  }

  void setStorageLatency(Duration latency) {
    storageLatency = latency;
  }

  boolean omitExpiresIn() {
    return omitExpiresIn;
  }

  void setOmitExpiresIn(boolean omit) {
    omitExpiresIn = omit;
  }

  Optional<Integer> failure(Service service) {
    return Optional.ofNullable(failures.get(service));
  }

  void fail(Service service, int status) {
    failures.put(service, status);
  }

  void recover(Service service) {
    failures.remove(service);
  }

  Interception add(Interceptor interceptor) {
    interceptors.add(interceptor);
    return () -> interceptors.remove(interceptor);
  }

  /** Throws the refusal that an interceptor asks for. */
  void intercept(String method, Location location) {
    for (Interceptor interceptor : interceptors) {
      int status = interceptor.before(method, location.uri());
      if (status != Interceptor.PASS) {
        throw Refusal.storage(status, "backendError", "The call was told to fail.");
      }
    }
  }

  void reset() {
    failures.clear();
    tokenLifetime = DEFAULT_TOKEN_LIFETIME;
    storageLatency = Duration.ZERO;
    omitExpiresIn = false;
  }
}
