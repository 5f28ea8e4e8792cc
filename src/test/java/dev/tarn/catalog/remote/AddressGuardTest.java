package dev.tarn.catalog.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The decision alone: every host here is a literal, so nothing is looked up or connected to. */
class AddressGuardTest {
  private final AddressGuard guard =
      new AddressGuard(
          Set.of(AddressGuard.host("10.0.0.1", 443), AddressGuard.host("[::1]", 80))::contains);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1",
        "127.255.0.9",
        "2130706433",
        "0.0.0.0",
        "10.0.0.2",
        "172.16.0.1",
        "172.31.255.255",
        "192.168.1.1",
        "169.254.169.254",
        "100.100.100.200",
        "168.63.129.16",
        "198.19.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "[::1]",
        "[::]",
        "[fe80::1]",
        "[fd00:ec2::254]",
        "[::ffff:127.0.0.1]",
        "[64:ff9b::a9fe:a9fe]",
        "[2002:7f00:1::]",
        "[ff02::1]",
        "10.0.0.1:8443"
      })
  void refusesWhatIsNotPublic(String host) {
    assertThatThrownBy(() -> guard.check(URI.create("https://" + host)))
        .hasMessageContaining("not a public one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "https://11.0.0.1",
        "https://172.32.0.1:8443",
        "https://100.128.0.1",
        "https://[2600::1]",
        "https://[64:ff9b::b00:1]",
        "https://10.0.0.1",
        "http://[::1]/path"
      })
  void admitsWhatIsPublicOrListed(String url) {
    assertThatCode(() -> guard.check(URI.create(url))).doesNotThrowAnyException();
  }

  @Test
  void refusesPlainHttpToAPublicHost() {
    assertThatThrownBy(() -> guard.check(URI.create("http://11.0.0.1")))
        .hasMessageContaining("not HTTPS");
  }

  @Test
  void knowsEachVendorsAddress() {
    assertThat(
            Stream.of(
                    new RemoteEndpoint.Glue(
                        "123456789012", "US-EAST-1", "arn:aws:iam::123456789012:role/r", ""),
                    new RemoteEndpoint.Unity("dbc-1.cloud.databricks.com/", "main"),
                    new RemoteEndpoint.Snowflake("ORG-MY_ACCOUNT", "DB", "", ""),
                    new RemoteEndpoint.Rest(
                        "HTTPS://biglake.googleapis.com/iceberg/v1/restcatalog/v1/",
                        "bq://projects/p",
                        "",
                        "",
                        "p"))
                .map(remote -> remote.base().toString()))
        .containsExactly(
            "https://glue.us-east-1.amazonaws.com/iceberg",
            "https://dbc-1.cloud.databricks.com/api/2.1/unity-catalog/iceberg-rest",
            "https://org-my-account.snowflakecomputing.com/polaris/api/catalog",
            "https://biglake.googleapis.com/iceberg/v1/restcatalog");
  }
}
