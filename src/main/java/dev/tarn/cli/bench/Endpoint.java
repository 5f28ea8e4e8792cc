package dev.tarn.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * A catalog's base URI, and the headers of every request to it.
 *
 * @param headers by their names in lower case
 */
public record Endpoint(URI uri, Map<String, String> headers) {
  public Endpoint(URI uri) {
    this(uri, Map.of());
  }

  public Endpoint with(String header, String value) {
    Map<String, String> more = new TreeMap<>(headers);
    more.put(Ascii.toLowerCase(header), value);
    return new Endpoint(uri, more);
  }

  public Endpoint as(String token) {
    return with("Authorization", "Bearer " + token);
  }

  public Endpoint vending() {
    return with("X-Iceberg-Access-Delegation", "vended-credentials");
  }

  boolean isSecure() {
    return Ascii.equalsIgnoreCase(uri.getScheme(), "https");
  }

  int port() {
    return uri.getPort() >= 0 ? uri.getPort() : isSecure() ? 443 : 80;
  }

  ClassicHttpRequest get(String path) {
    return request("GET", path, "");
  }

  ClassicHttpRequest request(String method, String path, String json) {
    var request = new BasicClassicHttpRequest(method, (HttpHost) null, uri.getRawPath() + path);
    request.addHeader("host", uri.getRawAuthority());
    headers.forEach(request::addHeader);
    if (!json.isEmpty()) {
      byte[] body = json.getBytes(UTF_8);
      request.addHeader("content-type", "application/json");
      request.addHeader("content-length", body.length);
      request.setEntity(new ByteArrayEntity(body, ContentType.APPLICATION_JSON));
    }
    return request;
  }

  /** Leaves out the headers, which hold the token. */
  @Override
  public String toString() {
    return uri.toString();
  }
}
