-- The W3C trace context of the request that submitted the job, if it had one.
alter table jobs add column traceparent text;
