<?xml version="1.0"?>
<boats>
  <boat id="1"><name>Tern &amp; Gull</name></boat>
</boats>
