-- ../sqlite explains this.
alter table jobs add column traceparent text;
