@import dev.tarn.console.Formats
@import java.time.Instant
@param Instant time
<time datetime="${time.toString()}" title="${Formats.time(time)}">${Formats.ago(time)}</time>